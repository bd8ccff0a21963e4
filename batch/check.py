"""`footfall check`: measure a file's motion and print the report."""

from __future__ import annotations

import json
from argparse import Namespace
from dataclasses import asdict

from ..api.check import check_motion_steps
from .named import find_ground
from .report import as_text
from .source import open_character
from .terminal import blender_silenced, with_progress

JSON_VERSION = 1


def run(arguments: Namespace) -> bool:
    """Whether the motion is free of problems."""
    with blender_silenced():
        armature = open_character(arguments.file, arguments.armature)
        frames = arguments.frames and tuple(arguments.frames)
        ground = arguments.ground and find_ground(arguments.ground)
        steps = check_motion_steps(armature, ground=ground or None, frames=frames)
        report = with_progress("Checking", steps)
    if arguments.json:
        record = {"version": JSON_VERSION, "armature": armature.name, **asdict(report)}
        print(json.dumps(record, indent=2))
    else:
        print(as_text(armature.name, report))
    return not report.problems
