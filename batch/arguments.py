"""The command line's grammar. It loads no bpy, so help and typing mistakes are quick."""

from __future__ import annotations

import argparse
import re
from fractions import Fraction
from pathlib import Path

from ..cpg.gaits import GAIT_NUMBERS, LEADS
from ..motion.controls import RANGES
from ..rigs.species import SPECIES
from ..scene.dials import DIAL_DEFAULTS, DIALS

OUTPUTS = (".blend", ".mp4", ".png", ".glb", ".fbx", ".bvh")
DEFAULT_FRAMES = (1, 120)
EXIT_STATUSES = "Exit status: 0 done, 1 a job or check failed, 2 bad input."


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="footfall", description="Procedural gaits with planted feet.", epilog=EXIT_STATUSES
    )
    commands = parser.add_subparsers(dest="command", required=True, title="commands")
    for name, summary, add_arguments in (
        ("generate", "animate a character, and save, export or render it", _generate),
        ("check", "measure the motion in a .blend file", _check),
    ):
        command = commands.add_parser(
            name, help=summary, description=summary, epilog=EXIT_STATUSES, allow_abbrev=False
        )
        add_arguments(command)
        command.add_argument("--armature", metavar="NAME", help="which one, if a file has several")
    return parser


def _generate(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="SPECIES_OR_BLEND", help=f"{', '.join(SPECIES)}, or a .blend file")
    add("-o", "--output", type=_output, required=True, metavar="FILE", help=" ".join(OUTPUTS))
    add("--force", action="store_true", help="let the output replace the input file")

    # What is not typed stays out of the result, so that a preset can supply it.
    add = parser.add_argument_group("motion", argument_default=argparse.SUPPRESS).add_argument
    add("--gait", type=_gait, help=f"{', '.join(GAIT_NUMBERS)} (default auto)")
    add("--speed", type=float, metavar="M_S", help="metres a second (default: natural)")
    add("--lead", type=str.lower, choices=LEADS, help="the last forefoot to land")
    _add_frames(parser, "default: {} {}, or the file's range".format(*DEFAULT_FRAMES))
    parser.add_argument("--fps", type=_fps, help="as 30 or 30000/1001 (default: 24, or the file's)")
    add("--loop", action="store_true", help="one seamless stride that repeats")
    add("--in-place", action="store_true", help="no travel")
    add("--keys-per-frame", type=int, metavar="N", help="1 to 8; more suits motion blur")
    add("--new-action", action="store_true", help="keep the file's previous Footfall action")

    add = parser.add_argument_group("style", argument_default=argparse.SUPPRESS).add_argument
    add("--preset", default=None, help="a preset's name or .toml file; other options override it")
    for name, dial in DIALS.items():
        limits = "{:g} to {:g}, default {:g}".format(*RANGES[name], DIAL_DEFAULTS[name])
        text = f"{dial.help[0].lower()}{dial.help[1:]} ({limits})"
        add(f"--{name.replace('_', '-')}", type=float, metavar="X", help=text)
    add("--seed", type=int, metavar="N", help="which random variation (default 0)")
    add("--duty", type=float, metavar="X", help="the share of a stride that a foot is down")
    add("--phase-offsets", type=_offsets, metavar="LEG=X,...", help="as L=0,R=0.45")

    add = parser.add_argument_group("pictures").add_argument
    add("--view", choices=("side", "front", "three-quarter"), help="default: side for a .png")
    add("--size", type=_size, metavar="WxH", help="pixels of a movie, or of one pose on a sheet")


def _check(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a .blend file")
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")
    _add_frames(parser, "default: the action's range")


def _add_frames(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument("--frames", type=int, nargs=2, metavar=("FIRST", "LAST"), help=default)


def _output(text: str) -> Path:
    if Path(text).suffix.lower() not in OUTPUTS:
        raise argparse.ArgumentTypeError(f"'{text}' must end in one of: {' '.join(OUTPUTS)}")
    return Path(text)


def _gait(text: str) -> str:
    return re.sub("[- ]", "_", text.lower())


def _fps(text: str) -> Fraction:
    try:
        rate = Fraction(text)
    except (ValueError, ZeroDivisionError):
        rate = Fraction(0)
    if not 1 <= rate <= 1000:
        raise argparse.ArgumentTypeError(f"'{text}' is not a frame rate from 1 to 1000")
    return rate


def _size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,4})x(\d{1,4})", text.lower())
    if not found or not all(16 <= int(side) <= 4096 for side in found.groups()):
        raise argparse.ArgumentTypeError(f"'{text}' is not a size like 960x540, from 16 to 4096")
    return int(found[1]), int(found[2])


def _offsets(text: str) -> dict[str, float]:
    try:
        pairs = [pair.split("=") for pair in text.split(",")]
        return {leg.strip().upper(): float(offset) for leg, offset in pairs}
    except ValueError:
        message = f"'{text}' is not like LH=0,LF=0.25,RH=0.5,RF=0.75"
        raise argparse.ArgumentTypeError(message) from None
