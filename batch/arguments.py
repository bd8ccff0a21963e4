"""The command line's grammar. It loads no bpy, so help and typing mistakes are quick."""

from __future__ import annotations

import argparse
import re
from pathlib import Path

from ..cpg.gaits import GAIT_NUMBERS
from ..ga.settings import ANGLES_DEG, EFFORTS, MOST_DENOISE
from ..motion.controls import RANGES, STRIKES
from ..motion.direction import ENDINGS
from ..physics.choices import DEFAULT_PRESET, LENGTH_SCALES, MASS_SCALES, PRESETS, SLOPES_DEG
from ..rigs.species import SPECIES
from ..scene.dials import DIAL_DEFAULTS, DIALS
from ..scene.export.engines import ENGINES, SUFFIXES
from . import notation, typed
from .typed import PUT_LAST

OUTPUTS = (".blend", ".mp4", ".png", *SUFFIXES)
INPUTS = (".blend", ".bvh", ".fbx", ".glb", ".gltf")
CLEAN_OUTPUTS = (".blend", ".glb", ".fbx", ".bvh")
GROUND_HELP = "a mesh object or a collection in the file (default: level)"
DEFAULT_FRAMES = (1, 120)
VIEWS = ("side", "front", "three-quarter")
# The options of `clean` that are `api.clean_curves`' keywords.
CLEANING = (
    "max_angle_deg",
    "max_world_error_m",
    "key_poses",
    "denoise",
    "remove_spikes",
    "effort",
    "seed",
)
KEYED_HELP = (
    "The gait, speed, lead and each X may change over time, as FRAME=VALUE pairs: "
    "--speed 1=0,24=1.4,96=6 --gait 1=walk,48=trot."
)
EXIT_STATUSES = "Exit status: 0 done, 1 a job or check failed, 2 bad input."


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="footfall", description="Procedural gaits with planted feet.", epilog=EXIT_STATUSES
    )
    commands = parser.add_subparsers(dest="command", required=True, title="commands")
    for name, summary, add_arguments in (
        ("generate", "animate a character, and save, export or render it", _generate),
        ("clean", "reduce a file's animation to few keys, within an error bound", _clean),
        ("check", "measure the motion in a .blend file", _check),
        ("render", "generate and render the shots that .toml files describe", _render),
        ("sheet", "draw characters by gaits on one contact sheet", _sheet),
        ("walker", "plot the dynamic walker, or repeat its paper's experiments", _walker),
    ):
        command = commands.add_parser(
            name, help=summary, description=summary, epilog=EXIT_STATUSES, allow_abbrev=False
        )
        add_arguments(command)
    return parser


def _generate(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    kinds = f"{', '.join(SPECIES)}, or a rigged {' '.join(INPUTS)}"
    add("source", metavar="SPECIES_OR_FILE", help=kinds)
    _add_output(parser, OUTPUTS, required=True)
    _add_armature(parser)
    _add_scale(parser)
    # Before Python 3.14, argparse takes a value such as -2,5 for an unknown option.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    parser.epilog = f"{KEYED_HELP} {EXIT_STATUSES}"

    # What is not typed stays out of the result, so that a preset or a guide can supply it.
    add = parser.add_argument_group("motion", argument_default=argparse.SUPPRESS).add_argument
    gait, lead = (
        typed.keyed(typed.gait, "1=walk,48=trot"),
        typed.keyed(typed.lead, "1=left,48=right"),
    )
    amount = typed.keyed(notation.number, "1=0,24=0.5")
    add("--gait", type=gait, help=f"{', '.join(GAIT_NUMBERS)} (default auto)")
    add("--speed", type=amount, metavar="M_S", help="metres a second (default: natural)")
    add("--lead", type=lead, metavar="{left,right}", help="the last forefoot to land")
    add("--recording", type=Path, metavar="JSON", help="a biped's steps, from the Perform page")
    add("--strike", type=str.lower, choices=STRIKES, help="how a biped lands (default: by gait)")
    _add_frames(parser, "default: {} {}, or the file's range".format(*DEFAULT_FRAMES))
    parser.add_argument(
        "--fps", type=typed.fps, help="as 30 or 30000/1001 (default: 24, or the file's)"
    )
    add("--loop", action="store_true", help="one seamless stride that repeats")
    add("--in-place", action="store_true", help="no travel")
    add("--keys-per-frame", type=int, metavar="N", help="1 to 8; more suits motion blur")
    add("--new-action", action="store_true", help="keep the file's previous Footfall action")
    add(
        "--clean",
        dest="clean_error_m",
        type=typed.millimetres(PUT_LAST),
        nargs="?",
        const=0.002,
        metavar="MM",
        help="leave few keys, with no joint straying further than this (2 if bare)",
    )

    add = parser.add_argument_group("direction", argument_default=argparse.SUPPRESS).add_argument
    add("--path", metavar="NAME_OR_POINTS", help="an object in the file, or as '0,0 0,-8 4,-14'")
    add("--ground", metavar="NAME", help=GROUND_HELP)
    add("--start", type=str.lower, choices=ENDINGS, help="default: moving")
    add("--end", type=str.lower, choices=ENDINGS, help="default: standing if the path runs out")
    add("--arrive", type=int, metavar="FRAME", help="when to reach the end of the path")
    add(
        "--jump",
        dest="jumps",
        type=typed.reported(notation.jumps),
        action="extend",
        metavar="FRAME_OR_POINT",
        help="the top of a jump, as 60 or 0,-12; may be repeated (default: the guide's markers)",
    )
    add("--look-at", metavar="NAME_OR_POINT", help="an object in the file, or as 4,-12,1.5")
    add(
        "--only-frames",
        type=int,
        nargs=2,
        metavar=("FIRST", "LAST"),
        help="regenerate these frames of the file's gait, and keep its other keys",
    )

    add = parser.add_argument_group("style", argument_default=argparse.SUPPRESS).add_argument
    add("--preset", default=None, help="a preset's name or .toml file; other options override it")
    for name, dial in DIALS.items():
        limits = "{:g} to {:g}, default {:g}".format(*RANGES[name], DIAL_DEFAULTS[name])
        text = f"{dial.help[0].lower()}{dial.help[1:]} ({limits})"
        add(f"--{name.replace('_', '-')}", type=amount, metavar="X", help=text)
    add("--seed", type=int, metavar="N", help="which random variation (default 0)")
    add("--duty", type=amount, metavar="X", help="the share of a stride that a foot is down")
    add("--phase-offsets", type=typed.offsets, metavar="LEG=X,...", help="as L=0,R=0.45")

    add = parser.add_argument_group("your own rig").add_argument
    add("--style", type=str.lower, metavar="NAME", help="horse, cat or dog (default: by its feet)")
    add(
        "--real-height",
        type=typed.number(0.001, 1000),
        metavar="M",
        help="how tall it is in life, if the model is not life size; the model keeps its size",
    )

    add = parser.add_argument_group("game engines").add_argument
    add("--engine", type=str.lower, choices=ENGINES, help="export as this engine expects")
    add(
        "--gait-set",
        type=typed.gait_speeds,
        nargs="?",
        const=True,
        metavar="GAIT[=M_S],...",
        help="export idle, loops, starts, stops, turns and a jump, and a .json (bare: all gaits)",
    )

    add = parser.add_argument_group("pictures").add_argument
    add("--view", choices=VIEWS, help="default: side for a .png")
    add(
        "--size",
        type=typed.size,
        metavar="WxH",
        help="pixels of a movie, or of one pose on a sheet",
    )


def _clean(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", type=typed.path(INPUTS), nargs="+", metavar="FILE", help=" ".join(INPUTS))
    _add_output(parser, CLEAN_OUTPUTS, required=False)
    add(
        "--plot",
        type=typed.path((".png",), PUT_LAST),
        nargs="?",
        const=True,
        metavar="PNG",
        help="draw the curves before and after (beside the output if bare)",
    )
    _add_scale(parser)

    add = parser.add_argument_group("what to clean (default: all that is animated)").add_argument
    add("--object", metavar="NAME", help="only this object")
    add("--action", metavar="NAME", help="only this action, glTF animation or FBX take")
    add("--frames", type=int, nargs=2, metavar=("FIRST", "LAST"), help="only these frames")

    # What is not typed stays out of the result, so that the defaults are the api's.
    group = parser.add_argument_group("how far (one of)", argument_default=argparse.SUPPRESS)
    add = group.add_mutually_exclusive_group().add_argument
    add(
        "--max-angle",
        dest="max_angle_deg",
        type=typed.number(*ANGLES_DEG),
        metavar="DEG",
        help="no rotation strays further, nor a location by a matching distance (default 0.5)",
    )
    add(
        "--max-world-error",
        dest="max_world_error_m",
        type=typed.millimetres(),
        metavar="MM",
        help="no joint or sole strays further in the world",
    )
    add("--key-poses", type=int, metavar="N", help="this many key times, shared by the whole body")

    add = parser.add_argument_group("method", argument_default=argparse.SUPPRESS).add_argument
    add(
        "--denoise",
        type=typed.number(0, MOST_DENOISE, PUT_LAST),
        nargs="?",
        const=1.0,
        metavar="X",
        help="smooth away jitter first, with a strength of 0 to 2 (1 if bare; default 0)",
    )
    add("--remove-spikes", action="store_true", help="drop lone keys that jump out of the motion")
    add("--effort", type=str.lower, choices=EFFORTS, help="default: thorough")
    add("--seed", type=int, metavar="N", help="which random search (default 0)")

    add = _add_batch(parser).add_argument
    add("--output-dir", type=Path, metavar="FOLDER", help="for several files, in place of -o")
    formats = [suffix[1:] for suffix in CLEAN_OUTPUTS]
    add(
        "--format",
        type=str.lower,
        choices=formats,
        default="blend",
        help="of those (default blend)",
    )


def is_clean_batch(arguments: argparse.Namespace) -> bool:
    if arguments.command != "clean":
        return False
    wanted = (arguments.output_dir, arguments.jobs, arguments.json, arguments.files[1:])
    return any(wanted) or arguments.scheduler is not None


def _render(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("shots", type=Path, nargs="+", metavar="SHOT", help="a .toml file")
    add("--check", action="store_true", help="render one frame each; report problems and the time")
    add("--force", action="store_true", help="replace files that Footfall did not write")
    _add_batch(parser)


def _sheet(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("characters", nargs="+", metavar="SPECIES_OR_FILE", help="a row each")
    add("-o", "--output", type=typed.path((".png",)), required=True, metavar="FILE", help=".png")
    add("--force", action="store_true", help="replace a file that Footfall did not write")
    text = "a column each (default: walk,trot,gallop, or a biped's walk,run)"
    add("--gaits", type=typed.gait_speeds, metavar="GAIT[=M_S],...", help=text)
    add("--poses", type=typed.whole(1, 24), default=3, metavar="N", help="a stride (default 3)")
    add("--view", choices=VIEWS, default="side", help="default: side")
    add("--size", type=typed.size, metavar="WxH", help="pixels of one pose (default 240x180)")


def _walker(parser: argparse.ArgumentParser) -> None:
    jobs = parser.add_subparsers(dest="job", required=True, title="jobs")
    jobs.add_parser("experiments", help="print the paper's experiments as a Markdown table")
    text = "draw the state plot, the phase portrait and the basin of attraction"
    add = jobs.add_parser("plot", help=text, description=text, allow_abbrev=False).add_argument
    add("-o", "--output", type=typed.path((".png",)), required=True, metavar="FILE", help=".png")
    add("--downhill", type=typed.number(*SLOPES_DEG), default=0.0, metavar="DEGREES")
    add("--oscillator", choices=PRESETS, default=DEFAULT_PRESET)
    add("--passive", action="store_true", help="with no oscillator")
    for flag, limits in (("--leg-mass", MASS_SCALES), ("--leg-length", LENGTH_SCALES)):
        sides = "LEFT", "RIGHT"
        add(
            flag, type=typed.number(*limits), nargs=2, default=(1, 1), metavar=sides, help="factors"
        )


def _add_batch(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("batches")
    add = group.add_mutually_exclusive_group().add_argument
    add("--jobs", type=typed.whole(1, 256), metavar="N", help="processes here (default 1)")
    add("--scheduler", metavar="ADDRESS", help="a Dask cluster instead, as tcp://HOST:8786")
    add = group.add_argument
    text = "for a process that dies or hangs (default 2)"
    add("--retries", type=typed.whole(0, 100), default=2, metavar="N", help=text)
    text = "seconds without progress after which a process counts as hung (default 3600)"
    add("--timeout", type=typed.number(1, 1e7), default=3600.0, metavar="S", help=text)
    add("--json", action="store_true", help="print a JSON summary instead of text")
    return group


def _check(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a .blend file")
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")
    parser.add_argument("--ground", metavar="NAME", help=GROUND_HELP)
    _add_frames(parser, "default: the action's range")
    _add_armature(parser)


def _add_output(
    parser: argparse.ArgumentParser, suffixes: tuple[str, ...], *, required: bool
) -> None:
    add, kinds = parser.add_argument, " ".join(suffixes)
    add("-o", "--output", type=typed.path(suffixes), required=required, metavar="FILE", help=kinds)
    add("--force", action="store_true", help="let the output replace the input file")


def _add_armature(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--armature", metavar="NAME", help="which one, if a file has several")


def _add_scale(parser: argparse.ArgumentParser) -> None:
    text = "metres in one unit of a .bvh: 0.01 for centimetres (default 1)"
    parser.add_argument("--scale", type=typed.number(0.0001, 1000), metavar="M", help=text)


def _add_frames(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument("--frames", type=int, nargs=2, metavar=("FIRST", "LAST"), help=default)
