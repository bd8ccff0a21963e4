"""All that the animator asks of one performance, in character space and seconds from its start."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..curves.keyed import Keyed
from ..rigs.arrays import Bools, Floats
from .controls import Controls

ENDINGS = ("standing", "moving")

# How far rays travel (rays,) before they meet the ground, from either side of a face, or infinity.
# It takes origins (rays, 3), and unit directions (rays, 3) or one for all (3,).
Ground = Callable[[Floats, Floats], Floats]


class Path(NamedTuple):
    """A line to follow. Its heights only say which level of the ground to start on."""

    name: str  # for messages, as "'Curve'" or "The path"
    points_m: Floats  # (points, 3), joined by straight lines
    cyclic: bool = False  # the last point leads on to the first
    distance_m: Keyed | None = None  # how far along it to be, in place of any speed


class Trail(NamedTuple):
    """Where an animated object goes, to be followed in its own time."""

    name: str
    place_m: Keyed  # (keys, 3)
    yaw_rad: Keyed  # at the same times, unwrapped; 0 where its -Y axis points along -Y
    exact: bool = False  # planned for this body: smooth already, and facing as it means to
    freedom: Keyed | None = None  # a factor on the swing of arms or a long neck, in a tight place


class Jump(NamedTuple):
    """Where or when the body is at the top of a jump: one of the two."""

    place_m: Floats | None = None  # (2,)
    time_s: float | None = None
    height_m: float = 0.0  # the least rise of the body; it jumps higher if the ground needs it


class Pin(NamedTuple):
    """A footprint of the animator's. It takes the place of that foot's nearest step."""

    leg: str
    place_m: Floats  # (3,) as `Prints.place_m`; it is dropped onto the ground
    heading_rad: float
    near_s: float  # when it was last trodden on, to tell one lap from another
    touchdown_s: float | None = None  # None leaves the timing to the gait


class Tread(NamedTuple):
    """One step of a biped, as it was performed."""

    leg: str
    touchdown_s: float
    liftoff_s: float
    gait: str
    length: float = 1.0  # from the last footfall, in the gait's own steps or hops
    limp: float = 0.0  # as the control of that name
    # The foot's pitch, heel up, as it lands and as it lifts. NaN is the gait's own.
    landing_rad: float = math.nan
    lifting_rad: float = math.nan


class Carried(NamedTuple):
    """A biped's steps and hips, straight ahead. They begin some steps before the performance."""

    strikes_s: Floats  # (steps,) when the weight goes onto each foot in turn, the left first
    releases_s: Floats  # (steps,) when it leaves, which is at the next strike but for a fall
    marks_m: Floats  # (steps,) how far ahead each lands
    hips_m: Keyed  # (keys, 2) how far ahead they are, and how high over the ground
    # (keys, 3) in a shove or a fall: the trunk's forward lean in radians, the alarm from 0 to 1,
    # and how far the arms reach ahead, which is 1 in a full flinch
    upset: Keyed
    limp: float  # as the control of that name


class Prints(NamedTuple):
    """One foot's stances, in order. The first and last may lie outside the performance."""

    touchdown_s: Floats  # (stances,)
    liftoff_s: Floats  # (stances,)
    place_m: Floats  # (stances, 3) the ground under the foot bone's head, with the sole flat
    turn: Floats  # (stances, 4) the flat sole's heading, and its tilt to the ground


class Record(NamedTuple):
    """What a performance came to: enough to show its footprints, and to join another to it."""

    course: Keyed  # (keys, 3) the root's x, y and heading, about ten keys a second
    gaits: tuple[tuple[float, str, str | None], ...]  # from each time on, a gait and its lead
    controls: Mapping[str, Keyed]  # by name, each control that was keyed or not at its default
    prints: Mapping[str, Prints]  # by leg


class Retake(NamedTuple):
    """Only this span is wanted, and it must join the earlier performance on each side."""

    earlier: Record
    start_s: float | None  # None where the span reaches the performance's own start or end
    end_s: float | None

    @property
    def seams_s(self) -> list[float]:
        """The ends that join the earlier performance."""
        return [time_s for time_s in (self.start_s, self.end_s) if time_s is not None]


@dataclass(frozen=True, eq=False)
class Direction:
    first_frame: int
    fps: float
    duration_s: float
    gaits: tuple[tuple[float, str], ...] = ((0.0, "auto"),)  # from each time on; the first always
    leads: tuple[tuple[float, str | None], ...] = ((0.0, None),)
    speed_m_s: Keyed | None = None  # below 0 backs along the guide; None is natural for the gait
    controls: Controls = field(default_factory=Controls)
    keyed: Mapping[str, Keyed] = field(default_factory=dict)  # controls that change, by name
    guide: Path | Trail | None = None  # None is straight ahead from the origin
    start: str | None = None  # one of ENDINGS; None is "moving"
    end: str | None = None  # None stands only if the path runs out
    arrive_s: float | None = None  # when to reach the end of a Path
    ground: Ground | None = None  # None is the plane z = 0
    look_at_m: Keyed | None = None  # (keys, 3)
    jumps: tuple[Jump, ...] = ()
    pins: tuple[Pin, ...] = ()
    retake: Retake | None = None
    loop: bool = False  # one steady stride of whole frames, which lasts `duration_s`
    phase: float = 0.0  # in strides, from 0 to 1: how far out of step it is with one at 0
    # Two or more, of each foot in turn. They take the place of the gaits, speed, jumps and pins.
    treads: tuple[Tread, ...] = ()
    carried: Carried | None = None  # takes the place of those, and of the guide too

    @property
    def exact_trail(self) -> Trail | None:
        return self.guide if isinstance(self.guide, Trail) and self.guide.exact else None

    def frame(self, time_s: float) -> int:
        """The nearest frame within the performance, for messages."""
        return self.first_frame + round(min(max(float(time_s), 0), self.duration_s) * self.fps)

    def shows(self, times_s: Floats) -> Bools:
        """Which of these times fall within the performance."""
        return (times_s >= 0) & (times_s <= self.duration_s)

    def control(self, name: str, times_s: Floats) -> Floats:
        """A control's value at these times. A duty that is left to the gait reads 0."""
        if name in self.keyed:
            return self.keyed[name].at(times_s)
        return np.full(len(times_s), getattr(self.controls, name) or 0.0)
