"""All that the planner decides for a body, before any bone is posed.

The body's frame travels and turns with the character, so that in it the character faces -Y.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...rigs.arrays import Floats
from ...rigs.rotations import IDENTITY
from ..routes.journey import Journey
from ..speech.utterance import Utterance
from ..world import Shift, Stand, Thing


class Bend(NamedTuple):
    """A change of posture, which adds to all others and stays as it ends."""

    times_s: Floats  # (keys,)
    postures: Floats  # (keys, fields of Posture), from zero


class Mark(NamedTuple):
    """Where a hand is to be."""

    kind: str  # "home" is where the gait or the lap has it
    # If "fixed", these are in character space. If "carry", they are in the body's frame, and the
    # wrist is measured from the shoulder.
    wrist_m: Floats = np.zeros(3)
    turn: Floats = IDENTITY


HOME = Mark("home")


class Move(NamedTuple):
    """A hand going from its last mark to the next. At most one of the two is fixed."""

    start_s: float
    end_s: float
    to: Mark
    way_m: Floats = np.zeros(3)  # from the fixed one: how the hand leaves it, or whence it comes
    near_m: Floats = np.empty((0, 3, 3))  # the triangles to keep clear of
    # (points, 3) from the wrist, with the hand at rest: the outline of whatever it holds
    load_m: Floats = np.empty((0, 3))
    hanging: float = 0.0  # from 0 to 1, how long the arm stays as it is at the fixed mark


BODY = "body"  # in place of a hand, for a chair that is pushed along


class Hold(NamedTuple):
    """A span in which things go wherever a hand does."""

    start_s: float
    end_s: float  # infinity if they are never put down
    hands: dict[str, Shift]  # each one's turn and wrist as it took hold, the leading hand first
    things: dict[str, Shift]  # how far each had then been moved from where the scene has it


class Glance(NamedTuple):
    start_s: float
    end_s: float
    at: Thing | Floats  # a thing is followed as it moves
    share: float = 1.0  # of the turn that the head makes; the eyes would do the rest
    is_carried: bool = False  # whether `at` is a point in the body's frame


class Step(NamedTuple):
    text: str
    line: int
    start_s: float
    end_s: float
    implied: bool


@dataclass
class Score:
    start: Stand
    posture: Floats  # at the start
    duration_s: float = 0.0
    steps: list[Step] = field(default_factory=list)
    journeys: list[Journey] = field(default_factory=list)
    bends: list[Bend] = field(default_factory=list)
    moves: dict[str, list[Move]] = field(default_factory=dict)  # by hand, in order
    fingers: dict[str, list[tuple[float, Floats]]] = field(default_factory=dict)  # keyed angles
    holds: list[Hold] = field(default_factory=list)
    # Each overrules those before it, and the looks that the script asks for overrule the glimpses.
    glimpses: list[Glance] = field(default_factory=list)
    looks: list[Glance] = field(default_factory=list)
    lines: list[tuple[float, Utterance]] = field(default_factory=list)
