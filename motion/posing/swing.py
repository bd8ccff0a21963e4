"""A leg in the air, shaped in joint angles.

Every joint leaves with the value and speed that it had on the ground, passes through the style's
keys, and arrives with those of the next stance. So the foot lifts and lands at a standstill.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...curves import hermite
from ...curves.filters import smoothstep
from ...rigs.arrays import Bools, Floats
from ...rigs.rig_map import is_fore
from ...rigs.rotations import Y, about, inverse, multiply, rotate
from ...rigs.skeleton import BonePose
from ..stepping.footsteps import Steps
from ..stepping.leaps import along_keys
from ..stepping.score import Score
from ..stride import Scale, style_of
from ..style import GaitStyle, Keys, side
from .cue import Cue
from .leg import Joints, Leg
from .rail import Rail
from .stance import Moments, sole_points
from .strike import readying_rad

# In ticks. Each stance is solved at its two ends and this far inside, for the joints' speeds there.
NUDGE = 1e-4
# The vigour of the least step, such as the one that squares a halt.
LEAST_VIGOUR = 0.4
# The hip heights of a step with full vigour.
FULL_STEP = 1.2
SWEEP_ROOM_RAD, FOOT_ROOM_RAD = np.radians((10, 18))
WILDEST_RAD = 4.0  # the fastest that a joint enters or leaves a swing, for each of its keys
# The shares of a jump's flight in which a leg takes up its pose, and leaves it.
TUCKING, UNTUCKING = 0.25, 0.22

# Keys (keys, swings) from the style's, and the value at the start and the end of each swing.
Shape = Callable[[Floats, Floats, Floats], Floats]
# A value at the edges, the style's keys for it, and what is made of those.
_Course = tuple[Floats, Callable[[GaitStyle], Keys], Shape]


class _Splines(NamedTuple):
    """Those with one number of knots. A value that has several splines is their sum."""

    names: tuple[str, ...]
    values: Floats  # (knots, swings, names)
    slopes: Floats


def edge_times(score: Score, leg: Leg) -> Floats:
    """Four for each stance: its two ends, and just inside them."""
    steps, nudge_s = score.footsteps[leg.name], NUDGE * Scale.of(score.rig).tick_s
    return (steps.contacts_s.repeat(2, axis=1) + nudge_s * np.array([0, 1, -1, 0])).ravel()


@dataclass(frozen=True, eq=False)
class Swings:
    """All of one leg's swings."""

    leg: Leg
    rail: Rail | None  # None on the level plane
    edges: Moments  # at `edge_times`, as are the rest
    ground: Joints
    fold_rad: Floats
    lanes_x_m: Floats

    @property
    def steps(self) -> Steps:
        return self.edges.cue.score.footsteps[self.leg.name]

    @cached_property
    def middle(self) -> Cue:
        """A swing keeps one style throughout."""
        score = self.edges.cue.score
        return Cue.at(
            score, score.tempo.when((self.steps.events[1:-1:2] + self.steps.events[2::2]) / 2)
        )

    @cached_property
    def poised(self) -> Bools:
        """Which swings a freeze holds."""
        steps, tempo = self.steps, self.edges.cue.score.tempo
        return tempo.freezes(steps.liftoff_s[:-1], steps.touchdown_s[1:])

    @cached_property
    def vigour(self) -> Floats:
        """Near a stand the oscillator says less than the length of the step does."""
        length = np.linalg.norm(np.diff(self.steps.place_m, axis=0), axis=1)
        stepped = np.sqrt(length / (FULL_STEP * self.leg.rig.hip_height_m)).clip(max=1)
        usual = np.mean(_ends(self.edges.cue.beat.amplitude(self.leg.name)), axis=0)
        return (usual + self.halting * (stepped - usual).clip(0)).clip(LEAST_VIGOUR)

    @cached_property
    def halting(self) -> Floats:
        """1 for the first steps from a stand, and the last before one."""
        plan = self.edges.cue.score.plan
        return plan.sampled(plan.halting, self.middle.times_s)

    @cached_property
    def soles_at_edges_m(self) -> Floats:
        return sole_points(self.leg, self.edges, self.ground)

    @cached_property
    def _splines(self) -> list[_Splines]:
        leg, hip, ground = self.leg, self.leg.rig.hip_height_m, self.ground
        height = self.vigour * self.middle.control("step_height") ** 0.6
        # On stairs the ground shapes the swing, and the style's own lift would come on top of that.
        eased_off = 1 + 0.7 * self.middle.spot.stairs
        # A leg that is folded at both ends of its stance, as in a crouch, stays so in the air.
        # One that is folded at one end only, as a canter's are, lets that go gradually.
        leaving, arriving = _ends(self.fold_rad.clip(0))
        forward = self.middle.spot.forwardness.clip(0, 1)
        kept, readying = np.minimum(leaving, arriving), readying_rad(leg, self.middle)

        def hinge(i: int) -> Shape:
            def shape(keys: Floats, _start: Floats, _end: Floats) -> Floats:
                fading = (1 - _evenly(len(keys))) ** 3
                folded = kept + fading * (leaving - kept) + fading[::-1] * (arriving - kept)
                flexed = leg.flexing[i] * np.radians(keys) * height
                flexed /= 1 if leg.locked[i] else eased_off
                return flexed + leg.fold_shares[i] * folded

            return shape

        def curled(keys: Floats, _start: Floats, _end: Floats) -> Floats:
            # A higher step comes from the leg; the foot is as curled as it gets already.
            return np.radians(keys) * np.minimum(height / eased_off, 1)

        def readied(keys: Floats, start: Floats, end: Floats) -> Floats:
            # Left to the last key, a change of strike would be a flick of the foot.
            return curled(keys, start, end) + _evenly(len(keys)) ** 2 * readying

        def swept(keys: Floats, start: Floats, end: Floats) -> Floats:
            # The reach past the print and back is a forward step's alone.
            shares = _evenly(len(keys)) + forward * (keys - _evenly(len(keys)))
            return start + shares * (end - start)

        def wide(keys: Floats, start: Floats, end: Floats) -> Floats:
            outward = side(leg.name) * hip * keys * self.vigour
            return start + _evenly(len(keys)) * (end - start) + outward

        def by_role(role: str) -> Callable[[GaitStyle], Keys]:
            return lambda style: style.leg(leg.name).swing.get(role, (0,))

        asked, eased = leg.chain.unlimited(ground.hinges), (0.25, 0.5, 0.75)
        courses: dict[str, _Course] = {
            "sweep": (ground.sweep, lambda style: style.leg(leg.name).sweep, swept),
            "aim": (ground.aim, lambda style: style.leg(leg.name).sweep, swept),
            "rise_m": (ground.rise_m, lambda _: eased, swept),
            "spread": (ground.spread, lambda _: eased, swept),
            "give_y": (ground.foot_give[:, 0], lambda _: eased, swept),
            "give_z": (ground.foot_give[:, 1], lambda _: eased, swept),
            "foot": (ground.foot, by_role("foot"), readied),
            "toe": (ground.toe, by_role("toe"), curled),
            "lane": (self.lanes_x_m, lambda style: style.leg(leg.name).swing_out, wide),
        }
        for i, role in enumerate(leg.hinge_roles):
            courses[role] = asked[:, i], by_role(role), hinge(i)
        return self._bridged(courses)

    def _bridged(self, courses: Mapping[str, _Course]) -> list[_Splines]:
        """Carry each value from every stance's lift-off to the next one's touchdown."""
        nudges = np.diff(self.edges.cue.strides)[::2].clip(NUDGE / 100)
        alike = defaultdict[int, list[tuple[str, Floats]]](list)
        for name, (at_edges, read, shape) in courses.items():
            (start, end), rates = _ends(at_edges), (at_edges[1::2] - at_edges[::2]) / nudges
            for weight, keys in self.middle.style.keys(read):
                rows = np.vstack([rates[1:-1:2], start, shape(keys, start, end), end, rates[2::2]])
                alike[len(keys)].append((name, weight * rows))
        splines = []
        for count, found in alike.items():
            names, tables = zip(*found, strict=True)
            rows = np.stack(tables, axis=-1)
            leaving, arriving = rows[[0, -1]] * self.steps.spans[1::2, None] / (count + 1)
            # A leg at full stretch has joints that move without limit for the least change.
            leaving, arriving = (
                ends.clip(-WILDEST_RAD, WILDEST_RAD) for ends in (leaving, arriving)
            )
            slopes = hermite.clamped_slopes(rows[1:-1], leaving, arriving)
            splines.append(_Splines(names, rows[1:-1], slopes))
        return splines

    def shaped(self, moments: Moments) -> tuple[Joints, BonePose]:
        """The joints, and the upper joint with the frame that it turns in."""
        leg, at = self.leg, dict[str, Floats]()
        for names, values, slopes in self._splines:
            parts = hermite.pick(values, slopes, moments.step, moments.progress).T
            at |= {name: at.get(name, 0) + part for name, part in zip(names, parts, strict=True)}
        from_ends = np.minimum(moments.progress, 1 - moments.progress)
        excess = _excess(at["sweep"], np.radians(style_of(leg.rig).widest), SWEEP_ROOM_RAD)
        excess *= smoothstep(from_ends / 0.15)
        at["sweep"], at["aim"] = at["sweep"] - excess, at["aim"] - leg.own_share * excess
        self._strike_poses(at, moments)
        free = leg.foot_limits_rad + np.array([0.6, -0.6]) * FOOT_ROOM_RAD
        overbent = _excess(at["foot"], free, FOOT_ROOM_RAD)
        joints = Joints(
            sweep=at["sweep"],
            rise_m=at["rise_m"],
            spread=at["spread"],
            aim=at["aim"],
            hinges=leg.chain.limited(np.column_stack([at[role] for role in leg.hinge_roles]))[0],
            foot=at["foot"] - overbent * smoothstep(from_ends / 0.07),
            foot_give=np.column_stack([at["give_y"], at["give_z"]]),
            toe=at["toe"],
        )
        _, socket = leg.socket(moments.mount, joints.sweep, joints.rise_m)
        return _in_lane(leg, socket, joints, self._lane_x(at["lane"], moments)), socket

    def _lane_x(self, lane_x: Floats, moments: Moments) -> Floats:
        """A jump is upright, so it carries a banked body's lane sideways."""
        cue, end = moments.cue, int(is_fore(self.leg.name))
        lift_m = cue.score.leaps.lift_m(cue.times_s)[:, end].clip(0)
        return lane_x - lift_m * np.sin(cue.spot.bank_rad)

    def _strike_poses(self, at: dict[str, Floats], moments: Moments) -> None:
        """Blend into the pose of a jump or a freeze, on each swing that spans one."""
        leg, steps, style = self.leg, self.steps, style_of(self.leg.rig)
        hanging = leg.chain.bearing((leg.rest("foot") - leg.rest("upper"))[None])[1]
        signs = dict(zip(leg.hinge_roles, leg.flexing, strict=True))

        def strike(own: Bools, share: Floats, degrees: Mapping[str, Floats | float]) -> None:
            pose = {name: signs.get(name, 1) * np.radians(angle) for name, angle in degrees.items()}
            pose["aim"] = hanging + leg.own_share * pose["sweep"]
            for name in pose.keys() & at.keys():
                at[name][own] += share * (pose[name] - at[name][own])

        for leap in moments.cue.score.leaps.leaps:
            swing = leap.swings[leg.name]
            own = moments.step == swing
            start_s, end_s = steps.liftoff_s[swing], steps.touchdown_s[swing + 1]
            flown = ((moments.cue.times_s[own] - start_s) / (end_s - start_s)).clip(0, 1)
            share = smoothstep(flown / TUCKING) * smoothstep((1 - flown) / UNTUCKING)
            keys = style.leap.first if leg.name in leap.first else style.leap.last
            strike(own, share, {name: along_keys(row, flown) for name, row in keys.items()})
        if self.poised.any() and (is_fore(leg.name) or leg.rig.map.kind == "biped"):
            own = self.poised[moments.step]
            strike(own, np.sin(np.pi * moments.progress[own]) ** 2, style.poise)


def _ends(at_edges: Floats) -> tuple[Floats, Floats]:
    """The value at the start and the end of each swing."""
    return at_edges[3::4][:-1], at_edges[0::4][1:]


def _excess(angle_rad: Floats, free_rad: Floats, room_rad: float) -> Floats:
    """What to take off an angle so that, past its free range, it slows to a stop in this room."""
    free = angle_rad.clip(*free_rad)
    return angle_rad - free - room_rad * np.tanh((angle_rad - free) / room_rad)


def _in_lane(leg: Leg, socket: BonePose, joints: Joints, lane_x: Floats) -> Joints:
    """Swing the leg sideways so that the foot keeps to its own lane, however the hips roll."""
    span = leg.chain.span(joints.aim, joints.hinges)
    in_plane = np.column_stack([np.full(len(span), leg.chain.offset_m), span.real, span.imag])
    across, back, up = rotate(multiply(socket.turn, about(Y, joints.spread)), in_plane).T
    # A foot that is drawn up level with its hip cannot be steered by spreading the leg.
    steering = smoothstep(-up / np.abs(span) / 0.35)
    x = across + steering * (lane_x - socket.head_m[:, 0] - across)
    z = np.sign(up) * np.sqrt((across**2 + up**2 - x**2).clip(0))
    target = rotate(inverse(socket.turn), np.column_stack([x, back, z]))
    spread, aim, _ = leg.chain.bearing(target)
    steering *= smoothstep(np.cos(joints.aim) / 0.35)
    return joints._replace(
        spread=joints.spread + steering * (spread - joints.spread),
        aim=joints.aim + steering * (aim - joints.aim),
    )


def _evenly(count: int) -> Floats:
    return np.linspace(0, 1, count + 2)[1:-1, None]
