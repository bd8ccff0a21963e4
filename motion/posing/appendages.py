"""Neck, tail and arms: the parts that hang from the trunk and follow it late."""

from __future__ import annotations

import math

import numpy as np

from ...curves.filters import smoothstep
from ...rigs.arrays import Floats
from ...rigs.rig import Rig
from ...rigs.rig_map import ARM_ROLES
from ...rigs.rotations import X, Y, Z, about, attitude, between, multiply
from ...rigs.skeleton import BonePose, Skeleton
from ..stepping.idle import SWISH
from ..stride import Scale, style_of
from ..style import side
from .cue import Cue
from .trunk import Trunk

# A quadruped carries its neck this much lower in a full crouch, as it speeds up, and as it climbs.
CROUCH_NECK_DEG, SURGE_NECK_DEG, CLIMB_NECK_DEG = 18.0, 9.0, 11.0
# The share of the body's bank that the head takes back out.
RIGHTING = 0.5
# In ticks, how long ago the body faced as the tip of its tail does.
TRAILING = 1.0
# In hip heights: a tail too short to hang, and how high a hanging one stays.
STUB_TAIL, TAIL_ROOM, STICKING_OUT_RAD = 0.25, 0.35, math.radians(55)
IDLE_SWISH_DEG, TWITCH_DEG, STANDING_ELBOW_DEG = 16.0, 22.0, 10.0
GUARD_SPREAD_DEG, GUARD_ELBOW_DEG = 14.0, 30.0
# In full alarm the arms go out and ahead, the elbows and wrists bend, and the chin tucks in.
ALARM_SPREAD_DEG, ALARM_REACH_DEG, ALARM_ELBOW_DEG, ALARM_WRIST_DEG = 30.0, 24.0, 14.0, 25.0
ALARM_NOD_DEG = 14.0


def pose_neck(cue: Cue, trunk: Trunk, raised_rad: Floats | float = 0.0) -> dict[str, BonePose]:
    score, style, amount = cue.score, cue.style, cue.control("head")
    rig, bones = score.rig, score.rig.map.neck
    if not bones:
        return {}
    chest, (dip, turn) = trunk.angles_rad[:, -1], score.gaze_rad.at(cue.times_s).T
    lowered = cue.posture * style.amount("neck.lower")
    lowered += score.leaps.pose_deg(style_of(rig).leap.neck, cue.times_s)
    if rig.map.kind == "quadruped":
        lowered += cue.control("crouch") * CROUCH_NECK_DEG + SURGE_NECK_DEG * np.tanh(
            cue.spot.surge_g / 0.3
        )
        lowered += CLIMB_NECK_DEG * cue.posture * smoothstep(cue.spot.slope / 0.4)
    reach_m = rig.skeleton.head(bones[0])[1] - rig.skeleton.head(bones[-1])[1]
    levelling = (
        style.amount("neck.level") * trunk.shoulder_bob_m / max(reach_m, 0.3 * rig.hip_height_m)
    )
    steady, lag = style.amount("neck.steady")[:, None], style.amount("neck.delay")
    # The neck goes up with the body into a jump, and holds the head up out of one.
    rearing = score.leaps.share(cue.times_s) * smoothstep(-chest[:, 0] / 0.3)
    steady = steady * (1 - np.outer(rearing, (0.5, 0, 0)))

    turns, dip = [], dip + np.radians(amount * cue.lurch("nod") + ALARM_NOD_DEG * cue.upset[1])
    for i in range(len(bones)):
        along = (i + 1) / len(bones)
        # A neck swings mostly at its base.
        share, delay = min(1, 0.4 + along), lag * i / max(len(bones) - 1, 1)
        nod = amount * cue.lengthwise("neck", "neck.nod", delay)
        angles = chest * (1 - steady * share)
        if i == len(bones) - 1:
            pitch = cue.posture * style.amount("neck.head_pitch")
            angles[:, 0] += np.radians(pitch + style.amount("neck.head_follow") * nod)
        else:
            angles[:, 0] += share * (np.radians(lowered + nod) + levelling)
        angles[:, 0] += along * dip - raised_rad
        angles[:, 1] -= along * np.radians(amount * cue.sideways("neck", "neck.tilt", delay))
        angles[:, 1] -= along * RIGHTING * cue.spot.bank_rad
        angles[:, 2] += along * np.radians(amount * cue.sideways("neck", "neck.turn", delay))
        angles[:, 2] += (0.25 + 0.75 * along) * turn
        turns.append(attitude(angles))
    return _chain(rig.skeleton, trunk.bones, bones, turns)


def pose_tail(cue: Cue, trunk: Trunk, raised_rad: Floats | float = 0.0) -> dict[str, BonePose]:
    score, style, amount = cue.score, cue.style, cue.control("tail")
    skeleton, bones, tick_s = score.rig.skeleton, score.rig.map.tail, Scale.of(score.rig).tick_s
    base, tip = np.radians(style.amount("tail.elevation")).T
    stream, lag = cue.posture * style.amount("tail.stream"), style.amount("tail.delay")
    trailing = (
        score.plan.route.at(cue.times_s - TRAILING * tick_s).heading_rad - cue.spot.heading_rad
    )
    leap, turns = style_of(score.rig).leap.tail, []
    for i, (at_rest, hanging) in enumerate(zip(*_tail_elevations(score.rig), strict=True)):
        along = i / max(len(bones) - 1, 1)
        # The wave grows as it travels, as along a whip.
        delay, size = lag * along, 0.35 + 0.65 * along
        lift = amount * cue.lengthwise("tail", "tail.lift", delay)
        lift += score.leaps.pose_deg(leap, cue.times_s - 0.5 * tick_s * along)
        idling = 2 * np.pi * (cue.times_s / (SWISH * tick_s) - 0.4 * along)
        swish = amount * cue.sideways("tail", "tail.swish", delay)
        swish += IDLE_SWISH_DEG * cue.fidget.swish * np.sin(idling)
        swish += TWITCH_DEG * along**4 * cue.fidget.twitch * np.sin(2 * idling)

        angles = trunk.angles_rad[:, 0] * 0.7 * (1 - along) ** 2
        angles[:, 0] += stream * (base + along * (tip - base) - hanging) + np.radians(size * lift)
        angles[:, 0] += hanging - at_rest
        angles[:, 0] += raised_rad * (0.6 + 0.4 * along)
        angles[:, 2] += size * np.tanh(trailing)
        swish_axis = np.array([0, math.sin(at_rest), -math.cos(at_rest)])
        turns.append(multiply(attitude(angles), about(swish_axis, np.radians(size * swish))))
    return _chain(skeleton, trunk.bones, bones, turns)


def _tail_elevations(rig: Rig) -> tuple[Floats, Floats]:
    """Of each bone as modelled, and at a stand. A tail that sticks straight out is let down."""
    bones = list(map(rig.skeleton.index, rig.map.tail))
    _, back, up = (rig.skeleton.tails_m - rig.skeleton.heads_m)[bones].T
    at_rest, lengths = np.arctan2(up, back), np.hypot(up, back)
    if lengths.sum() < STUB_TAIL * rig.hip_height_m:
        return at_rest, at_rest
    straightness = math.hypot(up.sum(), back.sum()) / lengths.sum()
    level = 1 - abs(math.atan2(up.sum(), back.sum())) / STICKING_OUT_RAD
    share = smoothstep(np.array([(straightness - 0.9) / 0.05, level / 0.3])).prod()
    keys = np.radians(style_of(rig).hang)
    hang = np.interp(
        (lengths.cumsum() - lengths / 2) / lengths.sum(), np.linspace(0, 1, len(keys)), keys
    )
    room_m = max(rig.skeleton.heads_m[bones[0], 2] - TAIL_ROOM * rig.hip_height_m, 0)
    deepest_m = -(lengths * np.sin(hang)).cumsum().min()
    hang = np.arcsin(np.sin(hang) * min(1, room_m / deepest_m))
    return at_rest, at_rest + share * (hang - at_rest)


def pose_arms(cue: Cue, trunk: Trunk) -> dict[str, BonePose]:
    rig, style, posture = cue.score.rig, cue.style, cue.posture
    skeleton, posed = rig.skeleton, dict[str, BonePose]()
    trail = cue.score.plan.direction.exact_trail
    poses = style_of(rig).leap.arms.items()
    leaping = {part: cue.score.leaps.pose_deg(keys, cue.times_s) for part, keys in poses}
    for arm, roles in rig.map.arm_roles.items():
        bones = tuple(roles[role] for role in ARM_ROLES)
        swing, bend, flick = (
            cue.wave(f"arm_{arm}", f"arms.{part}")
            for part in ("swing", "elbow_swing", "wrist_swing")
        )
        # Steps back or aside need little counterweight.
        swing *= 0.3 + 0.7 * cue.spot.forwardness.clip(0)
        if trail and trail.freedom:
            swing, bend = trail.freedom.at(cue.times_s) * np.array([swing, bend])
        guard = posture * style.amount(f"spare_{arm}.guard")
        swing *= 1 - guard
        bend += GUARD_ELBOW_DEG * guard
        wider = (math.degrees(rig.arm_spreads_rad[arm]) - style.amount("arms.spread")).clip(0)
        spread = style.amount("arms.spread") + wider + cue.fidget.breath / 2
        spread += leaping.get("spread", 0) + GUARD_SPREAD_DEG * guard
        # In a jump the arm that is ahead drives on, and the other goes back.
        swing += leaping.get("forward", 0) * (0.15 + 0.6 * np.tanh(swing / 15))
        bend += leaping.get("elbow", 0)
        _, alarm, reach = cue.upset
        swing += ALARM_REACH_DEG * reach * (1 - 0.25 * side(arm)) - 0.8 * alarm * swing
        flick += ALARM_WRIST_DEG * reach.clip(-0.4)
        spread += alarm * ALARM_SPREAD_DEG
        bend += alarm * ALARM_ELBOW_DEG
        inward = posture * style.amount("arms.inward") + style.amount("arms.crossing") * swing
        inward -= wider  # round a belly, not through it
        elbow = STANDING_ELBOW_DEG + posture * (style.amount("arms.elbow") - STANDING_ELBOW_DEG)
        # Arms hang by gravity, so they take the chest's twist but not its lean.
        upper = multiply(
            attitude(trunk.angles_rad[:, -1] * (0, 0.5, 1)),
            about(X, -np.radians(posture * style.amount("arms.forward") + swing)),
            about(Y, -side(arm) * np.radians(spread)),
            about(Z, -side(arm) * np.radians(inward)),
        )
        lower = multiply(upper, about(X, -np.radians(elbow + bend).clip(0)))
        hand = multiply(lower, about(X, -np.radians(posture * style.amount("arms.wrist") + flick)))
        # Whatever the rest pose, each bone is first brought straight down.
        upper_down, lower_down = between(np.diff([skeleton.head(b) for b in bones], axis=0), -Z)
        turns = [
            multiply(upper, upper_down),
            multiply(lower, lower_down),
            multiply(hand, lower_down),
        ]
        posed |= _chain(skeleton, trunk.bones, bones, turns)
    return posed


def _chain(
    skeleton: Skeleton, trunk: dict[str, BonePose], bones: tuple[str, ...], turns: list[Floats]
) -> dict[str, BonePose]:
    posed: dict[str, BonePose] = {}
    for bone, turn in zip(bones, turns, strict=True):
        posed[bone] = BonePose(turn, skeleton.follow(trunk | posed, bone).head_m)
    return posed
