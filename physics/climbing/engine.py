"""Whether MuJoCo can be had. Only climbing needs it, and some platforms have no build of it."""

from __future__ import annotations

import platform
import sys
from importlib.util import find_spec
from pathlib import Path

from ...errors import FootfallError

# Exactly this release: MuJoCo's integrators and contacts change from one to the next.
VERSION = "4.2.0"
PLATFORMS = ("linux-x64", "linux-arm64", "macos-arm64", "windows-x64")
BUNDLED_PYTHONS = ("3.11", "3.13", "3.14")

_BLENDER_NAMES = {"darwin": "macos", "x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}
_IS_EXTENSION = __name__.startswith("bl_ext.")
_PIP = f"pip install mujoco-core=={VERSION}"


def missing_engine() -> str | None:
    """Why there is no climbing here, or None. It loads nothing, so a button's poll may ask."""
    spec = find_spec("mujoco")
    # A folder that Blender leaves behind on removing a wheel is found too, but has no origin.
    if spec is None or spec.origin is None:
        return _why_absent()
    return None if _is_pinned_release(Path(spec.origin).parent) else _why_another_release()


def require_engine() -> None:
    """Load MuJoCo, after which the modules that import it may be imported."""
    if reason := missing_engine():
        raise FootfallError(reason)
    try:
        import mujoco
    except Exception as error:  # besides its libraries, it loads whatever MUJOCO_GL names
        raise FootfallError(
            f"Climbing needs MuJoCo, which failed to load: {str(error).rstrip('.')}. "
            "Put that right, or install Footfall again."
        ) from error
    # The files may have been replaced since another extension loaded its own.
    if getattr(mujoco, "__version__", None) != VERSION:
        raise FootfallError(_why_another_release())


def _is_pinned_release(folder: Path) -> bool:
    # Not the wheel's metadata: `mujoco` and `mujoco-core` both unpack to this folder.
    try:
        return f"'{VERSION}'" in (folder / "_version.py").read_text("utf-8")
    except OSError:
        return False


def _why_absent() -> str:
    parts = (platform.system().lower(), platform.machine().lower())
    here = "-".join(_BLENDER_NAMES.get(part, part) for part in parts)
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    if here not in PLATFORMS:
        return f"Climbing needs MuJoCo, which has no build for this platform ({here})."
    if not _IS_EXTENSION:
        return f"Climbing needs MuJoCo. Run: {_PIP}"
    if python not in BUNDLED_PYTHONS:
        return f"Footfall has no MuJoCo for Python {python}. To climb, use blender.org's Blender."
    return f"Climbing needs MuJoCo, which this zip lacks. Install Footfall's zip for {here}."


def _why_another_release() -> str:
    way_out = (
        "Disable the extension that brought it, and restart Blender."
        if _IS_EXTENSION
        else f"Run: {_PIP}"
    )
    return f"Climbing needs MuJoCo {VERSION}, but another version is installed. {way_out}"
