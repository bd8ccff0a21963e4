"""Each foot's stances: the oscillators give their times, and the route their places."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...cpg.kuramoto import Rhythm
from ...curves.filters import integral, smoothstep
from ...rigs.arrays import Bools, Floats, Ints, seal
from ...rigs.rig_map import LEGS, is_fore
from ...rigs.rotations import Z, about
from ..direction import Prints
from ..noise import noise
from ..planning.blend import Look
from ..planning.line import ahead, leftward
from ..planning.plan import Plan
from ..planning.tempo import Tempo
from ..stride import Scale
from ..style import side

# In hip heights: the standard deviation of a footprint's place at full variation, and the
# shortest step that is worth taking.
PLACE_NOISE, SHORTEST_STEP = 0.008, 0.05
# A last step shorter than this is taken as part of the one before.
SHORTEST_CLOSING = 0.17
LEAST_TURN_RAD = math.radians(8)
# A stance is cut short where a change of gait or speed would make it this much too long.
OVERLONG = 1.1
# How far the feet go towards the line of the force on them, and towards square to a slope.
BRACING, SLOPE_SETTING = 0.35, 0.3
# How much of a sideways stance each foot is set wider by, so as not to cross its twin.
STRADDLE = 0.42
BROAD_FEET = 0.5  # the least of a sole's width that its middle keeps from the midline
# The hind and fore tracks that let one pass outside the other, and what a bank adds to each.
PASSING_TRACKS, BANKED_TRACKS, FULL_BANK_RAD = (1.65, 0.7), (0.35, 0.22), math.radians(20)
# A foot's pitch as it lands, heel up, in a walking gait and a springing one.
STRIKE_DEG = {"heel": (-28, -20), "midfoot": (0, 0), "forefoot": (20, 20)}
# More lead of a print, as a share of the stance, by degrees more pointed than the gait's landing.
STRIKE_LEADS = (-25, 0, 28), (0.05, 0.0, -0.045)


class StepClock(NamedTuple):
    """Where some moments fall in one foot's steps. All are (samples,)."""

    step: Ints  # the stance under way, or the one just left
    planted: Bools
    progress: Floats  # through that stance or swing, from 0 to 1


@dataclass(frozen=True, eq=False)
class Steps:
    """One foot's stances, in order."""

    touchdown_s: Floats  # (stances,)
    liftoff_s: Floats  # (stances,)
    place_m: Floats  # (stances, 3) the ground under the foot bone's head, with the sole flat
    turn: Floats  # (stances, 4) the flat sole's heading, and its tilt to the ground's normal
    events: Floats  # (2 x stances,) each touchdown and lift-off, on the tempo's clock
    # (stances, 2) the foot's pitch, heel up, as it lands and as it lifts. NaN is the gait's own
    pitch_rad: Floats | None = None

    def __post_init__(self) -> None:
        count = len(self.touchdown_s)
        seal(self, touchdown_s=(count,), liftoff_s=(count,), place_m=(count, 3), turn=(count, 4))
        if np.any(np.diff(self.contacts_s.ravel()) <= 0):
            raise ValueError("A foot must land, lift and land again in that order")

    @classmethod
    def timed(cls, prints: Prints, tempo: Tempo, pitch_rad: Floats | None = None) -> Steps:
        return cls(*prints, tempo.at(np.column_stack(prints[:2]).ravel()), pitch_rad)

    @property
    def contacts_s(self) -> Floats:
        return np.column_stack([self.touchdown_s, self.liftoff_s])

    @property
    def spans(self) -> Floats:
        """The strides that each stance, then swing, would take at the pace of its two ends."""
        spans = np.diff(self.events).clip(1e-9)
        spans[::2] = np.minimum(spans[::2], 0.9)
        return spans

    def clock(self, times_s: Floats, strides: Floats) -> StepClock:
        last = np.searchsorted(self.contacts_s.ravel(), times_s, side="right") - 1
        last = last.clip(0, len(self.events) - 2)
        return StepClock(last // 2, last % 2 == 0, self.progress(last, strides))

    def progress(self, event: Ints, strides: Floats) -> Floats:
        """From each event to the next. A long stance rolls on and off as any does, and rests flat
        in between."""
        whole, span = np.diff(self.events)[event], self.spans[event]
        elapsed, rest, easing = strides - self.events[event], (whole - span).clip(0), span / 2

        def eased_past(moment: Floats) -> Floats:
            past = elapsed - moment + easing / 2
            return past.clip(0, easing) ** 2 / (2 * easing) + (past - easing).clip(0)

        rested = eased_past(span / 2) - eased_past(span / 2 + rest)
        return ((elapsed - rested) / span).clip(0, 1)


Footsteps = Mapping[str, Steps]


def plan_prints(plan: Plan, rhythm: Rhythm, tempo: Tempo) -> dict[str, Prints]:
    """Level, and at the height of the ground that the body rides on."""
    return {leg: _prints(plan, rhythm, tempo, leg) for leg in LEGS[plan.rig.map.kind]}


def _prints(plan: Plan, rhythm: Rhythm, tempo: Tempo, leg: str) -> Prints:
    touchdown, liftoff = _stance_times(plan, rhythm, tempo, leg)
    place, yaw, braced_m = places(plan, leg, touchdown, liftoff)
    firsts, lasts, kept = _worth_taking(plan, tempo, touchdown, liftoff, place[:, :2], yaw)
    contacts_s = _within_reach(
        plan,
        np.column_stack([touchdown[firsts], liftoff[lasts]]),
        np.column_stack([touchdown, liftoff])[kept],
        braced_m[kept],
    )
    return Prints(contacts_s[:, 0], contacts_s[:, 1], place[kept], about(Z, yaw[kept]))


def places(
    plan: Plan, leg: str, touchdown: Floats, liftoff: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each stance's place (stances, 3) and heading, and how far on it is set to brace the body."""
    rig, direction, hip = plan.rig, plan.direction, plan.rig.hip_height_m
    middle, stream = (touchdown + liftoff) / 2, LEGS[rig.map.kind].index(leg) + 1
    style, spot = plan.style(middle), plan.route.at(middle)
    vigour = plan.sampled(plan.pacing.vigour, middle)
    forward = spot.forwardness.clip(0)

    x, y, _ = rig.skeleton.head(rig.map.leg_roles[leg]["foot"])
    narrowing = (1 - style.of(lambda look: look.style.leg(leg).track)) * np.minimum(vigour, 1)
    # Legs that pass each other by a hair in a steady, straight gait are given more room elsewhere.
    narrowing -= BANKED_TRACKS[is_fore(leg)] * smoothstep(np.abs(spot.bank_rad) / FULL_BANK_RAD)
    if rig.map.kind == "quadruped":
        unsettled = plan.sampled(plan.unsettled, middle) * np.minimum(vigour, 1)
        passing = 1 - PASSING_TRACKS[is_fore(leg)] - narrowing
        narrowing += unsettled * (passing if is_fore(leg) else passing.clip(max=0))
    # Broad feet need a wider track to pass each other.
    passing_m = rig.soles[leg].width_m - hip * style.of(
        lambda look: max(look.style.leg(leg).swing_out)
    )
    across = side(leg) * np.maximum(abs(x) * (1 - narrowing * forward**2), BROAD_FEET * passing_m)
    across *= direction.control("stance_width", middle)
    (start, start_yaw), (end, end_yaw) = (_home(plan, t, across, y) for t in (touchdown, liftoff))
    yaw, covered = (start_yaw + end_yaw) / 2, end - start

    def lead(look: Look) -> float:
        twin = ("R" if leg[0] == "L" else "L") + leg[1:]
        # 0 where the two land together or evenly, and 1 for a leg a quarter stride after its twin.
        leading = math.sin(math.tau * (look.touchdowns[leg] - look.touchdowns[twin]))
        return look.style.leg(leg).ahead + look.style.leg(leg).lead_ahead * leading

    scatter = (direction.control("variation", middle) * vigour)[:, None] * PLACE_NOISE * hip
    aside, onward = (scatter * noise(direction.controls.seed, stream, (len(middle), 2))).T
    leads = style.of(lead) + _strike_lead(plan, leg, touchdown)
    onward += leads * forward * (covered * ahead(yaw)).sum(axis=1)
    braced_m = -BRACING * hip * np.minimum(vigour, 1) * spot.surge_g
    # Going up, a quadruped's hind feet stay back to push.
    slope = np.minimum(spot.slope, spot.slope / 3) if leg.endswith("H") else spot.slope
    onward += braced_m + SLOPE_SETTING * hip * np.minimum(vigour, 1) * slope * (1 - spot.stairs)
    aside += side(leg) * STRADDLE * np.abs((covered * leftward(yaw)).sum(axis=1)) * (1 - forward**4)
    place = (start + end) / 2 + onward[:, None] * ahead(yaw) + aside[:, None] * leftward(yaw)
    yaw = yaw + side(leg) * np.radians(style.of(lambda look: look.style.leg(leg).toe_out))
    height = spot.position_m[:, 2] + spot.ends_m[:, int(is_fore(leg))]
    return np.column_stack([place, height]), yaw, braced_m


def chosen_pitch_rad(plan: Plan, touchdown_s: Floats) -> Floats | None:
    """`Steps.pitch_rad` for the animator's choice of strike."""
    strike = plan.direction.controls.strike
    if strike is None or plan.rig.map.kind != "biped":
        return None
    walking, springing = STRIKE_DEG[strike]
    landing = walking + (springing - walking) * plan.style(touchdown_s).amount("trunk.spring")
    # A tiptoe that came down flat would be none.
    landing[plan.sampled(plan.schedule.share_of("tiptoe"), touchdown_s) > 0.5] = np.nan
    return np.column_stack([np.radians(landing), np.full(len(landing), np.nan)])


def _strike_lead(plan: Plan, leg: str, touchdown_s: Floats) -> Floats | float:
    """A heel reaches out ahead, and a flat or pointed foot lands nearer under the hips."""
    if (pitch_rad := chosen_pitch_rad(plan, touchdown_s)) is None:
        return 0.0

    def own_deg(look: Look) -> float:
        return look.style.leg(leg).roll[0] - look.style.leg(leg).stance.get("toe", (0,))[0]

    pointed_deg = np.degrees(pitch_rad[:, 0]) - plan.style(touchdown_s).of(own_deg)
    return np.interp(np.nan_to_num(pointed_deg), *STRIKE_LEADS)


def _home(plan: Plan, times_s: Floats, across_m: Floats, behind_m: float) -> tuple[Floats, Floats]:
    """Where a foot would stand under the body, and its heading, with the back bent and tipped."""
    spot, length = plan.route.at(times_s), float(np.ptp(plan.rig.girdles_y_m))
    tipped = np.diff(spot.ends_m)[:, 0] / length if length else 0 * times_s
    behind = behind_m * np.sqrt(1 - tipped.clip(-0.6, 0.6) ** 2)
    yaw = spot.heading_rad - spot.bend * behind
    place = spot.position_m[:, :2] - behind[:, None] * ahead(spot.heading_rad)
    place += (spot.bend * behind**2 / 2)[:, None] * leftward(spot.heading_rad)
    return place + across_m[:, None] * leftward(yaw), yaw


def _stance_times(plan: Plan, rhythm: Rhythm, tempo: Tempo, leg: str) -> tuple[Floats, Floats]:
    ends = np.clip(rhythm.times[[0, -1]], *tempo.strides[[0, -1]])
    first, last = rhythm.at(ends).cycle(leg)
    # The allowance keeps a stance that starts with the run from hanging on rounding error.
    cycles = np.arange(math.ceil(first - 1e-6), last - 0.91)
    touchdown = tempo.when(rhythm.crossings(leg, cycles))
    liftoff = touchdown
    for _ in range(2):  # the duty that counts is the one at lift-off
        duty = plan.sampled(plan.pacing.duty - side(leg) * plan.pacing.skew, liftoff)
        liftoff = tempo.when(rhythm.crossings(leg, cycles + duty))
    return touchdown, liftoff


def _within_reach(plan: Plan, contacts_s: Floats, centred_s: Floats, braced_m: Floats) -> Floats:
    """Stances (stances, 2) cut short where the body would be too far from the foot.

    Each print is midway between where the body is at its two `centred_s`, and `braced_m` on.
    """
    times_s = plan.course.times_s
    travel = integral(plan.course.effort_m_s + 1e-9, Scale.of(plan.rig).step_s)
    centred = np.interp(centred_s, times_s, travel)
    centre = centred.mean(axis=1, keepdims=True) + braced_m[:, None]
    reach = OVERLONG / 2 * np.interp(contacts_s, times_s, plan.pacing.longest_stance_m)
    asked = np.interp(contacts_s, times_s, travel)
    # A runner's braced foot reaches little further than it would have.
    usual = np.diff(centred) / 2 + np.abs(braced_m[:, None]) / 3 + 1e-6
    running = (np.diff(centred) > 2 * np.abs(braced_m[:, None])) & (contacts_s == centred_s)
    running &= np.interp(contacts_s, times_s, plan.pacing.duty) < 0.5
    reach = np.where(running, np.minimum(reach, usual), reach)
    allowed = asked.clip(centre - reach, centre + reach)
    cut = (allowed != asked) & (not plan.direction.loop)
    return np.where(cut, np.interp(allowed, travel, times_s), contacts_s)


def _worth_taking(
    plan: Plan, tempo: Tempo, touchdown_s: Floats, liftoff_s: Floats, place_m: Floats, yaw: Floats
) -> tuple[Ints, Ints, Ints]:
    """Join stances that have no real step between them: each run's first, last, and place."""
    count = len(touchdown_s)
    if plan.direction.loop and not plan.course.standing.all():
        return np.arange(count), np.arange(count), np.arange(count)
    waiting = np.r_[False, plan.sampled(tempo.waiting * 1.0, liftoff_s[:-1]) > 0.5].tolist()
    poised = np.r_[False, tempo.freezes(liftoff_s[:-1], touchdown_s[1:])].tolist()
    stands = [plan.sampled(plan.course.standing * 1.0, t) > 0.5 for t in (touchdown_s, liftoff_s)]
    square, places = (stands[0] & stands[1]).tolist(), (place_m @ np.array([1, 1j])).tolist()

    firsts, kept = [0], [0]
    for step in range(1, count):
        closing = square[step] and not square[kept[-1]] and len(kept) > 1
        least = SHORTEST_CLOSING if closing else SHORTEST_STEP
        far = abs(places[step] - places[kept[-1]]) > least * plan.rig.hip_height_m
        if poised[step] or (
            not waiting[step] and (far or abs(yaw[step] - yaw[kept[-1]]) > LEAST_TURN_RAD)
        ):
            firsts.append(step)
            kept.append(step)
        elif square[step] and not square[kept[-1]]:
            kept[-1] = step  # the step before a stop goes straight to where the foot will stand
    return np.array(firsts), np.array([*firsts[1:], count]) - 1, np.array(kept)
