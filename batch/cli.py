"""The entry point of `footfall` under pip and of `blender --command footfall`."""

from __future__ import annotations

import importlib
import io
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from ..errors import FootfallError
from .arguments import build_parser, is_clean_batch
from .runtime import import_bpy

DONE, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130
IN_CHILDREN = ("render", "clean_many")  # whose own process needs no bpy

_handles: list[Any] = []


def main(argv: Sequence[str]) -> int:
    """Carry out one command, and return its exit status."""
    try:
        arguments = build_parser().parse_args(argv)
    except SystemExit as stop:
        return BAD_INPUT if stop.code else DONE
    try:
        # Each command is the module of its name.
        name = "clean_many" if is_clean_batch(arguments) else arguments.command
        if name not in IN_CHILDREN:
            import_bpy()
        command = importlib.import_module(f".{name}", __package__)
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
