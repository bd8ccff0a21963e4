"""Keeping the belly, chin and tail off the ground."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...curves.filters import envelope
from ...curves.keyed import Signal
from ...errors import Notice
from ...rigs.arrays import Floats
from ...rigs.rotations import rotate
from ...rigs.skeleton import BonePose
from ..planning.line import leftward
from ..planning.relief import TALLEST_STEP
from ..stepping.score import Score
from ..stride import Scale
from .appendages import pose_neck, pose_tail
from .carriage import Carriage, chosen_drops_m
from .cue import Cue
from .trunk import Spine, Trunk

SAMPLES_PER_TICK, EASING = 4, 1.0  # the second in ticks
# In hip heights: the room that is kept, and the least lever that a part is taken to be raised by.
ROOM, SHORTEST_LEVER = 0.04, 0.2
MOST_RAISED_RAD, ROUNDS = 1.4, 4
ACROSS = np.linspace(-0.15, 0.15, 3)  # where the ground is read, in thicknesses of the part


class Clearance(NamedTuple):
    carriage: Carriage
    neck_rad: Signal | None = None  # by time: how far each is raised
    tail_rad: Signal | None = None
    notices: tuple[Notice, ...] = ()


def keep_clear(score: Score, carriage: Carriage) -> Clearance:
    rig, direction, scale = score.rig, score.plan.direction, Scale.of(score.rig)
    upright = not direction.control("crouch", score.plan.course.times_s).any()
    if rig.map.kind == "biped" or (direction.ground is None and upright and not direction.jumps):
        return Clearance(carriage)
    step_s, margin = scale.tick_s / SAMPLES_PER_TICK, int(3 * EASING * SAMPLES_PER_TICK)
    cue = Cue.at(score, step_s * np.arange(-margin, direction.duration_s / step_s + margin))

    def eased(needed: Floats) -> Floats:
        if direction.loop:
            return np.full_like(needed, needed.max())
        return envelope(needed, EASING * SAMPLES_PER_TICK)

    spine = Spine.shaped(cue)
    trunk, notices = spine.posed(carriage.at(cue)), []
    # The base of the neck is too near the chest for the neck to raise.
    belly = (*rig.map.spine[1:], *rig.map.neck[: len(rig.map.neck) // 2])
    short_m = _short_m(cue, trunk.bones | pose_neck(cue, trunk), belly).max(axis=1)
    if short_m.any():
        # The legs have no more to give than the crouch took.
        raised_m = eased(np.minimum(short_m, chosen_drops_m(cue).min(axis=1)))
        carriage = replace(carriage, raised_m=Signal(cue.times_s, raised_m))
        trunk = spine.posed(carriage.at(cue))
        notices += _brushing(cue, "belly", short_m - raised_m)

    def raised(
        pose: Callable[[Cue, Trunk, Floats], Mapping[str, BonePose]],
        bones: tuple[str, ...],
        part: str,
    ) -> Signal | None:
        angle: Floats = np.zeros(len(cue.times_s))
        for round_ in range(ROUNDS + 1 if bones else 0):
            posed, outer = pose(cue, trunk, angle), bones[len(bones) // 2 :]
            short_m = _short_m(cue, posed, outer)
            if round_ == ROUNDS or not short_m.any():
                notices.extend(_brushing(cue, part, short_m.max(axis=1)))
                break
            levers = [(_tip_m(cue, posed, bone) - posed[bones[0]].head_m)[:, 1] for bone in outer]
            more = short_m / np.abs(np.column_stack(levers)).clip(SHORTEST_LEVER * scale.hip_m)
            needed = np.where(more.any(axis=1), angle + 1.2 * more.max(axis=1), 0)
            angle = eased(np.maximum(needed, angle).clip(max=MOST_RAISED_RAD))
        return Signal(cue.times_s, angle) if angle.any() else None

    neck, tail = raised(pose_neck, rig.map.neck, "chin"), raised(pose_tail, rig.map.tail, "tail")
    return Clearance(carriage, neck, tail, tuple(notices))


def _tip_m(cue: Cue, posed: Mapping[str, BonePose], bone: str) -> Floats:
    skeleton = cue.score.rig.skeleton
    along = skeleton.tails_m[skeleton.index(bone)] - skeleton.head(bone)
    return posed[bone].head_m + rotate(posed[bone].turn, along)


def _short_m(cue: Cue, posed: Mapping[str, BonePose], bones: tuple[str, ...]) -> Floats:
    """How much more room the skin at each bone's tip needs (samples, bones)."""
    rig = cue.score.rig
    placed = {bone: cue.spot.from_body(posed[bone]) for bone in bones}
    tips = np.stack([_tip_m(cue, placed, bone) for bone in bones], axis=1)
    thickness, spot = np.array([rig.thickness_m[bone] for bone in bones]), cue.spot
    under, hip = tips[..., 2] - thickness, rig.hip_height_m
    # Anything taller than a step has been reported already, so what rides higher needs no rays.
    away = np.linalg.norm(tips[..., :2] - spot.position_m[:, None, :2], axis=-1)
    low = under < spot.position_m[:, 2:] + 1.5 * spot.steepness[:, None] * away + TALLEST_STEP * hip
    across = (thickness[:, None] * leftward(spot.heading_rad)[:, None])[low]
    points = tips[low, :2] + ACROSS[:, None, None] * across
    ground = cue.score.plan.terrain.under(points, under[low] - 0.2 * hip)
    short_m = np.zeros_like(under)
    short_m[low] = np.nan_to_num(ground + ROOM * hip - under[low]).max(axis=0).clip(0)
    return short_m


def _brushing(cue: Cue, part: str, short_m: Floats) -> list[Notice]:
    direction, hip = cue.score.plan.direction, cue.score.rig.hip_height_m
    short_m = np.where(direction.shows(cue.times_s), short_m, 0)
    if short_m.max() < 1.5 * ROOM * hip:
        return []
    frame = direction.frame(cue.times_s[short_m.argmax()])
    message = f"The {part} goes into the ground at frame {frame}. Lead the guide round it, or jump."
    return [Notice("ground_contact", frame, message)]
