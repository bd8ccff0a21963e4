"""Measure any motion of a rig: footfalls, foot slide, sinking, joint pops and the loop's seam.

It trusts no contact flag, only where the soles go. The clip is sampled between frames too, for the
timing; faults are judged on whole frames, which are the poses that get rendered.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ..errors import Notice
from ..rigs.arrays import Bools, Floats
from ..rigs.clip import Clip
from ..rigs.rig import Rig
from ..rigs.rotations import angle_rad, continuous, inverse, multiply
from .footfalls import Footfalls, read_footfalls

# In body heights.
TOUCHING, SLIDE_LIMIT, SINK_LIMIT, SEAM_LIMIT = 0.003, 0.01, 0.01, 0.002
SEAM_LIMIT_DEG = 1.0
# A pop is a jolt this large, and this many times the largest that the joint has in other strides.
POP_DEG, POP_RATIO = 10.0, 2.5
# Past this, at 60 frames a second, it is one however often it recurs.
ALWAYS_POP_DEG = 25.0

# Heights (samples, points) above the ground of points (samples, points, 3).
Clearance = Callable[[Floats], Floats]


@dataclass(frozen=True)
class MotionReport:
    frames: tuple[int, int]
    slide_m: float
    sink_m: float
    duty: Mapping[str, float]
    phase: Mapping[str, float | None]  # touchdown, in strides after the left hind foot's
    contacts: Mapping[str, tuple[tuple[float, float], ...]]  # touchdown and lift-off frames
    stride_s: float | None
    stride_m: float | None
    speed_m_s: float
    pop_deg: float
    loop_seam_deg: float | None
    problems: tuple[Notice, ...]


@dataclass(frozen=True, eq=False)
class Take:
    """A clip whose bones carry its travel, with `substeps` samples to a frame."""

    rig: Rig
    clip: Clip
    first_frame: int
    substeps: int
    loops: bool

    def frame(self, sample: float) -> float:
        return self.first_frame + float(sample) / self.substeps


def examine(take: Take, clearance: Clearance) -> MotionReport:
    rig, clip, size = take.rig, take.clip, take.rig.height_m
    soles = {leg: rig.sole_track(leg, clip) for leg in rig.map.legs}
    heights = {leg: clearance(points) for leg, points in soles.items()}
    down = {leg: height.min(axis=1) < TOUCHING * size for leg, height in heights.items()}
    falls = read_footfalls(down, rig.map.hind_legs[0], take.substeps, loops=take.loops)
    floor_m_s, speed = _floor_and_speed(take, soles, heights)

    slides, sinks = {}, {}
    for leg, points in soles.items():
        on_floor = points[..., :2] - floor_m_s * clip.times_s[:, None, None]
        slides[leg] = max(_slides(take, on_floor, heights[leg], falls, leg), default=(0.0, 0))
        lowest = heights[leg][:: take.substeps].min(axis=1)
        sinks[leg] = (max(-float(lowest.min()), 0.0), int(lowest.argmin()) * take.substeps)

    problems = [
        Notice("no_contact", None, f"Foot {leg} never touches the ground.")
        for leg in soles
        if not len(falls.stances[leg])
    ]
    for code, worst, limit in (("slide", slides, SLIDE_LIMIT), ("sink", sinks, SINK_LIMIT)):
        for leg, (distance, sample) in worst.items():
            if distance > limit * size:
                frame = round(take.frame(sample))
                message = f"Foot {leg} {code}s {1000 * distance:.0f} mm at frame {frame}."
                problems.append(Notice(code, frame, message))
    pop_deg, pops = _pops(take)
    seam_deg, seams = _seam(take) if take.loops else (None, [])

    step_s = clip.times_s[1] - clip.times_s[0]
    stride_s = None if falls.stride is None else float(falls.stride * step_s)
    return MotionReport(
        frames=(take.first_frame, round(take.frame(len(clip.times_s) - 1))),
        slide_m=max(distance for distance, _ in slides.values()),
        sink_m=max(depth for depth, _ in sinks.values()),
        duty=falls.duty,
        phase=falls.phase,
        contacts={
            leg: tuple((take.frame(start), take.frame(end)) for start, end in stances)
            for leg, stances in falls.stances.items()
        },
        stride_s=stride_s,
        stride_m=None if stride_s is None else stride_s * speed,
        speed_m_s=speed,
        pop_deg=pop_deg,
        loop_seam_deg=seam_deg,
        problems=(*problems, *pops, *seams),
    )


def _firm(heights: Floats, size: float) -> Bools:
    """Which points (samples, points) bear on the ground, once the foot has settled."""
    lowest = heights.min(axis=1)
    touching = lowest < TOUCHING * size
    settling = np.abs(np.gradient(lowest)) > TOUCHING * size / 50 if len(lowest) > 1 else False
    firm = touching & ~(settling & (lowest > TOUCHING * size / 20))
    return firm[:, None] & (heights < lowest[:, None] + TOUCHING * size)


def _floor_and_speed(
    take: Take, soles: Mapping[str, Floats], heights: Mapping[str, Floats]
) -> tuple[Floats, float]:
    """The floor's velocity, zero unless the body stays in place, and the body's speed."""
    clip, size, every = take.clip, take.rig.height_m, take.substeps
    hips = clip.heads_m[:, take.rig.skeleton.index(take.rig.map.spine[0]), :2]
    duration = clip.times_s[-1] - clip.times_s[0]
    # Chords half a second long follow a bend, but not the hips' sway.
    corners = np.linspace(0, len(hips) - 1, 2 + int(2 * duration)).astype(int)
    speed = float(np.linalg.norm(np.diff(hips[corners], axis=0), axis=1).sum() / duration)

    steps = []
    for leg, points in soles.items():
        firm, lowest = _firm(heights[leg], size)[::every], heights[leg][::every].argmin(axis=1)
        held = np.flatnonzero(firm[:-1].any(axis=1) & firm[1:].any(axis=1))
        steps.append(np.diff(points[::every, :, :2], axis=0)[held, lowest[held]])
    moves = np.concatenate(steps) / (clip.times_s[every] - clip.times_s[0])
    floor = np.median(moves, axis=0) if len(moves) else np.zeros(2)
    floor_speed = float(np.linalg.norm(floor))
    in_place = np.linalg.norm(np.ptp(hips, axis=0)) < min(0.15 * size, floor_speed * duration / 2)
    return (floor, floor_speed) if in_place else (np.zeros(2), speed)


def _slides(
    take: Take, points: Floats, heights: Floats, falls: Footfalls, leg: str
) -> Iterator[tuple[float, int]]:
    """Each stance's slide and first sample. Only a skating foot has no still point."""
    firm = _firm(heights, take.rig.height_m)
    for start, end in falls.stances[leg]:
        samples = np.arange(start, end + 1)
        samples = samples[(samples % take.substeps == 0) & firm[samples].any(axis=1)]
        moved = np.linalg.norm(np.diff(points[samples], axis=0), axis=-1)
        bearing = firm[samples[:-1]] | firm[samples[1:]]
        yield float(np.where(bearing, moved, np.inf).min(axis=1).sum()), int(start)


def _joint_turns(take: Take) -> Floats:
    """Each bone's turn against its parent's, on whole frames (frames, bones, 4)."""
    turns, parents = take.clip.turns[:: take.substeps], np.array(take.rig.skeleton.parents)
    return np.where(parents[:, None] < 0, turns, multiply(inverse(turns[:, parents]), turns))


def _pops(take: Take) -> tuple[float, list[Notice]]:
    """The furthest that a joint lies from midway between its poses on the frames either side."""
    turns = continuous(_joint_turns(take))
    if len(turns) < 3:
        return 0.0, []
    jolts = np.degrees(angle_rad(turns[:-2] + turns[2:], turns[1:-1]))
    fps = 1 / (take.clip.times_s[take.substeps] - take.clip.times_s[0])
    leg_bones = {bone for bones in take.rig.map.legs.values() for bone in bones}
    problems = []
    for name, jolt in zip(take.rig.skeleton.names, jolts.T, strict=True):
        worst = int(jolt.argmax())
        elsewhere = np.delete(jolt, slice(max(worst - 1, 0), worst + 2))
        # A leg jolts once a stride by nature, so it needs other strides to be compared with.
        enough = 2 * fps if name in leg_bones else 4
        usual = np.percentile(elsewhere, 98) if len(elsewhere) > enough else np.inf
        limit = min(max(POP_DEG, POP_RATIO * usual), ALWAYS_POP_DEG * max(60 / fps, 1))
        if jolt[worst] > limit:
            frame = take.first_frame + worst + 1
            message = f"'{name}' pops by {jolt[worst]:.0f} degrees at frame {frame}."
            problems.append(Notice("pop", frame, message))
    return float(jolts.max()), problems


def _seam(take: Take) -> tuple[float, list[Notice]]:
    clip, skeleton = take.clip, take.rig.skeleton
    turns = _joint_turns(take)
    angles = np.degrees(angle_rad(turns[0], turns[-1]))
    moves = clip.heads_m[-1] - clip.heads_m[0]
    shifts = np.linalg.norm(moves - moves[skeleton.index(take.rig.map.root)] * (1, 1, 0), axis=1)
    if angles.max() > SEAM_LIMIT_DEG:
        jump = f"'{skeleton.names[angles.argmax()]}' jumps {angles.max():.1f} degrees"
    elif shifts.max() > SEAM_LIMIT * take.rig.height_m:
        jump = f"'{skeleton.names[shifts.argmax()]}' jumps {1000 * shifts.max():.0f} mm"
    else:
        return float(angles.max()), []
    frame = round(take.frame(len(clip.times_s) - 1))
    message = f"The loop does not close: {jump} at frame {frame}."
    return float(angles.max()), [Notice("loop_seam", frame, message)]
