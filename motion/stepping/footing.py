"""Setting footprints down on the ground: flat on it, and clear of its edges."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...errors import Notice
from ...rigs.arrays import Bools, Floats
from ...rigs.rotations import Z, between, multiply, rotate
from ..direction import Prints
from ..planning.plan import Plan
from ..planning.relief import MARGIN
from ..stride import Scale

# In hip heights. Each of these costs a foothold the same: being this uneven, this far from where
# the foot would go, and this far above or below the ground that the body rides on.
UNEVEN, ASIDE, OFF_LEVEL = 0.003, 0.04, 0.06
FREE_LEVEL, TOE_ROOM, HEEL_ROOM, EDGE = 0.16, 0.035, 0.02, 0.025
RISER = 0.06  # the most that a bump under a sole can be
STEEPEST = math.tan(math.radians(35))
# The cost of hanging over an edge, of standing close to one, and of having no ground.
OVERHANG, BRINK, HOLE = 5.0, 1.0, 1e6
CRAMPED = np.array([5, 5, 1.75, 1.75])  # of a riser at the toe, and at the heel
# Where else a foot tries, nearest first: (onward, aside) in hip heights.
_TRIALS = np.array(
    sorted(
        (
            (0.02 * onward, aside)
            for onward in range(-19, 20)
            for aside in (0, -0.05, 0.05)
            if not aside or onward % 3 == 0
        ),
        key=lambda trial: math.hypot(trial[0], 2.5 * trial[1]),
    )
)
TRIALS_AT_ONCE = 6


class _Holds(NamedTuple):
    cost: Floats
    height_m: Floats
    gradient: Floats  # (..., 2) in the sole's own x and y


def set_down(plan: Plan, leg: str, prints: Prints, pinned: Bools) -> tuple[Prints, list[Notice]]:
    """`prints` are level, and at the height of the ground that the body rides on."""
    direction, hip = plan.direction, plan.rig.hip_height_m
    if plan.terrain.ground is None:
        return prints, []
    margin_s = MARGIN * Scale.of(plan.rig).tick_s
    read = (prints.liftoff_s > -margin_s) & (prints.touchdown_s < direction.duration_s + margin_s)
    place, turn = prints.place_m.copy(), prints.turn.copy()
    costs, gradients = np.where(read, np.inf, 0), np.zeros((len(place), 2))

    for start in (0, *range(1, len(_TRIALS), TRIALS_AT_ONCE)):
        trials = _TRIALS[start : start + (TRIALS_AT_ONCE if start else 1)]
        fares = np.hypot(trials[:, 0], 2.5 * trials[:, 1]) / ASIDE
        open_ = np.flatnonzero((costs > fares[0] + 0.5) & ~(pinned & (start > 0)))
        if not len(open_):
            break
        shifts = hip * np.column_stack([trials[:, 1], -trials[:, 0], 0 * fares])
        tried = prints.place_m[open_, None] + rotate(turn[open_, None], shifts)
        holds = _try(plan, leg, tried, turn[open_, None])
        best = np.arange(len(open_)), (holds.cost + fares).argmin(axis=1)
        better = (holds.cost + fares)[best] < costs[open_]
        tried[..., 2] = holds.height_m
        steps = open_[better]
        costs[steps], place[steps] = (holds.cost + fares)[best][better], tried[best][better]
        gradients[steps] = holds.gradient[best][better]

    steepness = np.linalg.norm(gradients, axis=1) / STEEPEST
    gradients /= steepness.clip(1)[:, None]
    turn = multiply(turn, between(Z, np.column_stack([-gradients, np.ones(len(place))])))
    notices = []
    shown = (prints.liftoff_s >= 0) & (prints.touchdown_s <= direction.duration_s)
    if (lost := shown & (costs >= HOLE)).any():
        frame = direction.frame(prints.touchdown_s[lost.argmax()])
        message = (
            f"Foot {leg} finds no ground at frame {frame}, and treads on air. "
            "Lead the guide over solid ground, or add a jump there."
        )
        notices.append(Notice("no_ground", frame, message))
    if (slipping := shown & (steepness > 1.25)).any():
        frame = direction.frame(prints.touchdown_s[slipping.argmax()])
        message = f"The ground is too steep for foot {leg} at frame {frame}. Find an easier way."
        notices.append(Notice("cliff", frame, message))
    return prints._replace(place_m=place, turn=turn), notices


def _try(plan: Plan, leg: str, places_m: Floats, turn: Floats) -> _Holds:
    """Fit a plane to the middle of the sole at each place (..., 3), and judge its two ends."""
    rig, hip, sole = plan.rig, plan.rig.hip_height_m, plan.rig.soles[leg]
    bearing = sole.outline_m[sole.outline_m[:, 2] < sole.outline_m[:, 2].min() + 0.012 * hip]
    ankle_y = rig.skeleton.head(rig.map.leg_roles[leg]["foot"])[1]
    toe, heel = bearing[[0, -1], 1] - ankle_y
    tip, back = sole.outline_m[[0, -1], 1] - ankle_y
    middle, along = (toe + heel) / 2, max(0.3 * (heel - toe), 0.01 * hip)
    across = max(sole.width_m / 2.2, 0.01 * hip)
    # Six points for the sole's middle, then a pair for each end, and for the room beyond each.
    rows = middle - along, middle + along, toe, heel, tip - TOE_ROOM * hip, back + HEEL_ROOM * hip
    widths = across * np.array([1, 1, 0.6, 0.6, 1, 1])
    points = np.array([(x * w, y, 0) for y, w in zip(rows, widths, strict=True) for x in (-1, 1)])
    points = np.insert(points, 4, [(0, y, 0) for y in (middle - along, middle + along)], axis=0)
    near = places_m[..., 2]
    probes = places_m[..., None, :] + rotate(turn[..., None, :], points)
    heights = plan.terrain.under(probes, near[..., None] + 0.1 * hip) - near[..., None]
    heights = np.where(np.isnan(heights), -2 * hip, heights)

    design = np.column_stack([points[:, :2], np.ones(len(points))])
    plane = heights[..., :6] @ np.linalg.pinv(design[:6]).T
    proud = (heights - plane @ design.T) / hip
    gradient, ends, room = plane[..., :2], proud[..., 6:10], proud[..., 10:]
    level = np.abs(heights[..., :6].mean(axis=-1)) / hip
    cost = (
        np.maximum(np.abs(proud[..., :6]).max(axis=-1), ends.max(axis=-1)) / UNEVEN
        + (-ends.min(axis=-1) / UNEVEN).clip(0, OVERHANG)
        + (room > EDGE) @ CRAMPED
        + BRINK * (room < -EDGE).sum(axis=-1)
        + 40 * (np.linalg.norm(gradient, axis=-1) - STEEPEST).clip(0)
        + (level - FREE_LEVEL).clip(0) / OFF_LEVEL
    )
    lost = np.abs(heights[..., :6]).max(axis=-1) > 0.7 * hip
    # The sole rests on the highest point under it, but not on a riser in front of it.
    resting = plane[..., 2] + hip * np.where(proud < RISER, proud, 0)[..., :10].max(axis=-1).clip(0)
    return _Holds(
        np.where(lost, HOLE, cost), near + np.where(lost, 0, resting), gradient * ~lost[..., None]
    )
