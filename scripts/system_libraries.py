"""The Linux libraries that the bpy wheel loads but does not bring."""

from __future__ import annotations

import ctypes
import os
import shutil
import subprocess
import sys

DEBIAN_PACKAGES = {
    "libX11.so.6": "libx11-6",
    "libXrender.so.1": "libxrender1",
    "libXxf86vm.so.1": "libxxf86vm1",
    "libXfixes.so.3": "libxfixes3",
    "libXi.so.6": "libxi6",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libSM.so.6": "libsm6",
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",  # bpy imports without it, then aborts at the first render
}


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def ensure_libraries() -> None:
    """Install what is missing where that needs no password, or else exit with the line to run."""
    if sys.platform != "linux":
        return
    missing = [library for library in DEBIAN_PACKAGES if not loads(library)]
    if not missing:
        return
    if not shutil.which("apt-get"):
        sys.exit(f"bpy needs these libraries. Install them and try again: {' '.join(missing)}")

    install = ["apt-get", "install", "-y", *(DEBIAN_PACKAGES[library] for library in missing)]
    sudo = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    if not sudo or shutil.which("sudo"):
        print(f"Installing system libraries: {' '.join(install)}", file=sys.stderr)
        quietly = {"stdout": subprocess.DEVNULL, "stdin": subprocess.DEVNULL}
        subprocess.call([*sudo, "apt-get", "update"], **quietly)
        if subprocess.call([*sudo, *install], **quietly) == 0:
            return
    sys.exit(
        "bpy needs some system libraries. Run this, then try again:\n\n"
        f"    sudo apt-get update && sudo {' '.join(install)}\n"
    )
