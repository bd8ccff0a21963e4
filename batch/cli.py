"""The entry point of `footfall` under pip and of `blender --command footfall`."""

from __future__ import annotations

import importlib
import io
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from ..errors import FootfallError
from .arguments import build_parser

DONE, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130

_handles: list[Any] = []


def main(argv: Sequence[str]) -> int:
    """Carry out one command, and return its exit status."""
    try:
        arguments = build_parser().parse_args(argv)
    except SystemExit as stop:
        return BAD_INPUT if stop.code else DONE
    try:
        _import_bpy()
        # Each command is the module of its name.
        command = importlib.import_module(f".{arguments.command}", __package__)
        return DONE if command.run(arguments) else FAILED
    except FootfallError as error:
        return _stop(BAD_INPUT, error)
    except (OSError, RuntimeError) as error:  # Blender's operators fail with RuntimeError
        return _stop(FAILED, error)
    except KeyboardInterrupt:
        return _stop(INTERRUPTED, "Interrupted.")


def _stop(status: int, reason: object) -> int:
    print(f"footfall: {str(reason).strip()}", file=sys.stderr)
    return status


def _import_bpy() -> None:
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


def run() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a rig's name may not suit the terminal
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(main(sys.argv[1:]))


def register() -> None:
    import bpy

    _handles.append(bpy.utils.register_cli_command("footfall", main))


def unregister() -> None:
    import bpy

    bpy.utils.unregister_cli_command(_handles.pop())
