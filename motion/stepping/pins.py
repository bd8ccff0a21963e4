"""Footprints that the animator has placed, and the steps that give way to them."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from ...errors import Notice
from ...rigs.arrays import Bools, Floats
from ...rigs.rotations import Z, about
from ..direction import Pin, Prints
from ..planning.line import ahead, leftward
from ..planning.plan import Plan
from ..planning.tempo import Tempo
from ..stride import Scale

# In hip heights: how far a leg reaches from its own step, and where a pin is nothing to do with it.
REACH_ALONG, REACH_ASIDE, ABANDONED = 0.36, 0.33, 2.5
MOST_TURN_RAD = math.radians(65)
# A foot covers this much of a move along the way by itself; the rhythm takes up the rest.
STRETCHED = 0.04
SOONER = 0.2  # the most of its stance that a foot gives up
# In strides: the most that the rhythm shifts, and how far to each side that is felt.
MOST_DELAY, FELT = 0.6, 2.2


def tempo_for_pins(plan: Plan, tempo: Tempo, prints: Mapping[str, Prints]) -> Tempo:
    """Shifted, so that each pinned foot comes down when the body has got to its pin."""
    found = []
    for leg, steps in prints.items():
        for step, pin in _matches(plan, leg, steps).items():
            time_s = np.array([(steps.touchdown_s[step] + steps.liftoff_s[step]) / 2])
            offset = (pin.place_m - steps.place_m[step])[None, :2]
            delay_s = delays_to_reach_s(plan, time_s, offset, STRETCHED)[0]
            if pin.touchdown_s is not None:
                delay_s = pin.touchdown_s - steps.touchdown_s[step]
            most_s = MOST_DELAY * plan.sampled(plan.pacing.period_s, time_s)[0]
            if np.linalg.norm(offset) < ABANDONED * plan.rig.hip_height_m:
                found.append((time_s[0], np.clip(delay_s, -most_s, most_s)))
    at_s, delays_s = np.reshape(found, (-1, 2)).T
    return tempo.delayed(at_s, delays_s, FELT) if delays_s.any() else tempo


def delays_to_reach_s(plan: Plan, times_s: Floats, offsets_m: Floats, slack: float) -> Floats:
    """How much later the body gets level with these offsets (samples, 2), less some hip heights."""
    scale, velocity = Scale.of(plan.rig), plan.sampled(plan.course.velocity_m_s, times_s)
    speed = np.linalg.norm(velocity, axis=1).clip(0.1 * scale.speed_m_s)
    along = (offsets_m * velocity).sum(axis=1) / speed
    return (along - along.clip(-slack * scale.hip_m, slack * scale.hip_m)) / speed


def tread_on_pins(plan: Plan, leg: str, prints: Prints) -> tuple[Prints, Bools, list[Notice]]:
    """The prints with the pins in place, which are pinned, and any that are out of reach."""
    hip, place, turn = plan.rig.hip_height_m, prints.place_m.copy(), prints.turn.copy()
    pinned, notices, matches = np.zeros(len(place), bool), [], _matches(plan, leg, prints)
    for step, pin in matches.items():
        heading = np.array([2 * math.atan2(turn[step, 3], turn[step, 0])])
        offset = (pin.place_m - place[step])[:2]
        along, aside = ahead(heading)[0] @ offset, leftward(heading)[0] @ offset
        strain = math.hypot(along / REACH_ALONG, aside / REACH_ASIDE) / hip
        twist = (pin.heading_rad - heading[0] + math.pi) % math.tau - math.pi
        if np.linalg.norm(offset) < ABANDONED * hip:
            place[step, :2] += offset / max(strain, 1)
            turn[step] = about(Z, heading[0] + np.clip(twist, -MOST_TURN_RAD, MOST_TURN_RAD))
            pinned[step] = True
        if strain > 1:
            fault = f"is {np.linalg.norm(offset):.2f} m from where that foot can step"
            notices.append(_unreachable(plan, leg, prints.touchdown_s[step], fault))
        elif abs(twist) > MOST_TURN_RAD:
            fault = f"is turned {abs(math.degrees(twist)):.0f} degrees, more than the leg can"
            notices.append(_unreachable(plan, leg, prints.touchdown_s[step], fault))
    for pin in _pins(plan, leg):
        if not any(pin is matched for matched in matches.values()):
            notices.append(_unreachable(plan, leg, pin.near_s, "has no step of its own"))
    # A foot that has been put back is not left behind: it lifts sooner.
    behind_s = delays_to_reach_s(plan, prints.liftoff_s, (place - prints.place_m)[:, :2], STRETCHED)
    liftoff = prints.liftoff_s + behind_s.clip(SOONER * (prints.touchdown_s - prints.liftoff_s), 0)
    return prints._replace(liftoff_s=liftoff, place_m=place, turn=turn), pinned, notices


def land_on_time(plan: Plan, leg: str, prints: Prints) -> tuple[Prints, list[Notice]]:
    """Each retimed footprint is met on its very frame, if the swing before it leaves time."""
    touchdown, liftoff, notices = prints.touchdown_s.copy(), prints.liftoff_s.copy(), []
    for step, pin in _matches(plan, leg, prints).items():
        if pin.touchdown_s is None or not 0 < step < len(touchdown) - 1:
            continue
        before_s, after_s = touchdown[step] - liftoff[step - 1], touchdown[step + 1] - liftoff[step]
        asked_s = pin.touchdown_s - touchdown[step]
        delay_s = np.clip(asked_s, -before_s / 2, min(before_s, after_s) / 2)
        least_s = (liftoff[step] - touchdown[step]) * (1 - SOONER)
        touchdown[step] += delay_s
        liftoff[step] = max(liftoff[step], touchdown[step] + least_s)
        if abs(asked_s - delay_s) > 0.5 / plan.direction.fps:
            fault = f"cannot be met before frame {plan.direction.frame(touchdown[step])}"
            fault = fault.replace("before", "after") if asked_s > delay_s else fault
            notices.append(_unreachable(plan, leg, pin.touchdown_s, fault))
    return prints._replace(touchdown_s=touchdown, liftoff_s=liftoff), notices


def _pins(plan: Plan, leg: str) -> list[Pin]:
    """The leg's pins, but for those that belong to frames outside this performance."""
    direction, slack_s = plan.direction, 3 * Scale.of(plan.rig).tick_s
    return [
        pin
        for pin in direction.pins
        if pin.leg == leg and -slack_s <= pin.near_s <= direction.duration_s + slack_s
    ]


def _matches(plan: Plan, leg: str, prints: Prints) -> dict[int, Pin]:
    """By step. Place counts for more than time, so that a pin outlasts a change of speed."""
    scale, found = Scale.of(plan.rig), dict[int, tuple[float, Pin]]()
    for pin in _pins(plan, leg):
        apart = np.linalg.norm(prints.place_m[:, :2] - pin.place_m[:2], axis=1) / scale.hip_m
        late_s = np.maximum(prints.touchdown_s - pin.near_s, pin.near_s - prints.liftoff_s).clip(0)
        costs = apart + 0.1 * np.log1p(late_s / scale.tick_s)
        step = int(costs.argmin())
        if step not in found or costs[step] < found[step][0]:
            found[step] = costs[step], pin
    return {step: pin for step, (_, pin) in found.items()}


def _unreachable(plan: Plan, leg: str, time_s: float, fault: str) -> Notice:
    frame = plan.direction.frame(time_s)
    message = f"The pinned {leg} footprint at frame {frame} {fault}. Move it back, or release it."
    return Notice("footprint_out_of_reach", frame, message)
