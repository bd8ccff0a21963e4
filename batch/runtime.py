"""Which Blender this is: the program, or the module under Python."""

from __future__ import annotations

import importlib
import sys


def import_bpy() -> None:
    try:
        importlib.import_module("bpy")
    except ModuleNotFoundError:
        raise RuntimeError(
            "bpy, Blender's Python module, is not installed for this Python ({}.{}). There is no "
            "bpy for Python 3.12: install Footfall with Python 3.11 (Blender 4.5) or 3.13 "
            "(Blender 5.2).".format(*sys.version_info)
        ) from None
    except ImportError as error:
        raise RuntimeError(
            f"bpy cannot load: {error}. On Debian or Ubuntu, run: sudo apt-get install libx11-6 "
            "libxrender1 libxxf86vm1 libxfixes3 libxi6 libxkbcommon0 libsm6 libgl1 libegl1"
        ) from None


def blender_program() -> str:
    """Its path if this runs inside it, and otherwise nothing."""
    return sys.modules["bpy"].app.binary_path if "bpy" in sys.modules else ""


def is_extension() -> bool:
    return __name__.startswith("bl_ext.")
