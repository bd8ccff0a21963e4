"""A take: touches, one at a time, become the steps of two feet in turn."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter

from ..errors import FootfallError
from ..motion.direction import Tread
from ..motion.treading.footwork import SHORTEST_STANCE_S, SHORTEST_SWING_S
from .profile import Profile, foot_angles_deg
from .recording import FEET, MOST_TOUCHES, Calibration, Recording, Touch
from .rules import LIMP_RATIO, Step, gait_of, is_hop

PALM_PX, PALM_FINGERS = 38.0, 4.0  # the second in light contacts
BRIEFEST_S = 0.015
RESTING = 3  # a finger that stays down while this many others come and go is only resting
# In ordinary steps: how far aside a stray finger is, how far back a return to the far edge goes,
# and the longest step.
STRAY, RETURN, LONGEST = 1.5, 0.75, 2.0
UNNOTICED_S = 0.15  # a return that costs less time than this keeps the beat
# The steepest heel strike of each gait that has one, and the range of a lift-off.
STRIKES_DEG = {"walk": 45.0, "happy_walk": 45.0, "run": 15.0}
LIFTS_DEG = (25.0, 75.0)
IGNORED = {
    "palm": "too large for a fingertip, as a palm is",
    "third": "made by a third finger",
    "brief": "too brief for a step",
}


class Take:
    """Adding a touch, and reading a step, cost the same however long the take is."""

    def __init__(self, first: str, calibration: Calibration) -> None:
        self.first, self.calibration = first, calibration
        self.touches: list[Touch] = []
        self.steps: list[Step] = []
        self.ignored: Counter[str] = Counter()
        self._spliced_s = self._just_spliced_s = 0.0

    @classmethod
    def of(cls, recording: Recording) -> Take:
        take = cls(recording.first, recording.calibration)
        starts = [touch.samples[0, 0] for touch in recording.touches]
        for index, touch in enumerate(recording.touches):
            during = bisect_left(starts, touch.samples[-1, 0]) - index - 1
            take.add(touch, resting=during > RESTING)
        return take

    @property
    def recording(self) -> Recording:
        return Recording(tuple(self.touches), self.first, self.calibration)

    @property
    def notes(self) -> list[str]:
        """What was ignored, and why."""
        return [
            f"Ignored {count} touch{'es' * (count > 1)} {IGNORED[reason]}."
            for reason, count in self.ignored.items()
        ]

    def add(self, touch: Touch, *, resting: bool = False) -> str | None:
        """Touches come in order of touchdown. Returns the key in IGNORED if this one is no step."""
        if len(self.touches) >= MOST_TOUCHES:
            raise FootfallError(f"The take is full, at {MOST_TOUCHES:,} touches. Send it.")
        self.touches.append(touch)
        profile = self._after_splice(Profile.of(touch).earlier(self._spliced_s))
        if fault := self._fault(profile, resting=resting):
            self.ignored[fault] += 1
        elif not self.steps:
            self._step(profile, self.calibration.step_px)
        elif (ahead_px := self.steps[-1].profile.y_px - profile.y_px) > self._return_px:
            self._step(profile, max(ahead_px, 0))
        else:
            self._return(profile)
        return fault

    def require_steps(self) -> Take:
        if len(self.steps) < 2:
            found = "only one step" if self.steps else "no steps" if self.touches else "no touches"
            raise FootfallError(
                " ".join([f"The take has {found}.", *self.notes, "Walk at least two steps."])
            )
        return self

    def gait(self, index: int) -> str:
        return gait_of(self.steps, index, self.calibration)[0]

    def treads(self, first: int = 0) -> list[Tread]:
        """From that step on, on the recording's clock less the time spent in returning."""
        return [self._tread(index) for index in range(first, len(self.steps))]

    @property
    def _return_px(self) -> float:
        return -RETURN * self.calibration.step_px

    def _fault(self, profile: Profile, *, resting: bool) -> str | None:
        if profile.radius_px > max(PALM_PX, PALM_FINGERS * self.calibration.light_px):
            return "palm"
        if profile.duration_s < BRIEFEST_S:
            return "brief"
        if resting or len(self.steps) < 2:
            return "third" if resting else None
        own, other = (step.profile for step in self.steps[-2:])
        aside_px = min(abs(profile.x_px - own.x_px), abs(profile.x_px - other.x_px))
        stray = profile.start_s < other.end_s and aside_px > STRAY * self.calibration.step_px
        if stray or profile.start_s < own.end_s:
            return "third"
        soonest_s = own.start_s + SHORTEST_STANCE_S + SHORTEST_SWING_S + 0.01
        return "brief" if profile.start_s < soonest_s else None

    def _step(self, profile: Profile, length_px: float, *, filler: bool = False) -> None:
        steps, hop = self.steps, 0
        leg = "LR"[(len(steps) + FEET.index(self.first)) % 2]
        if steps and not steps[-1].hop:
            hopping = len(steps) > 1 and bool(steps[-2].hop)
            if is_hop(steps[-1].profile, profile, hopping=hopping):
                steps[-1], hop = steps[-1]._replace(hop=1), 2
        if steps and profile.start_s < steps[-1].profile.start_s + 1e-3:  # no two at one instant
            profile = profile._replace(start_s=steps[-1].profile.start_s + 1e-3)
        steps.append(Step(profile, leg, length_px, hop, filler))

    def _return(self, profile: Profile) -> None:
        """The hand has gone back to the far edge. The body keeps its beat and its stride."""
        steps = self.steps
        if len(steps) < 3:
            return self._step(profile, steps[-1].length_px)
        before, own, other = (step.profile for step in steps[-3:])
        due_s = other.start_s + own.start_s - before.start_s
        due_s = max(due_s, own.end_s + SHORTEST_SWING_S, own.start_s + 2 * SHORTEST_SWING_S)
        if profile.start_s - due_s > UNNOTICED_S and profile.start_s > other.end_s:
            if self._repeats(profile):
                self._step(own.earlier(own.start_s - due_s), steps[-2].length_px, filler=True)
                return self._return(profile)
            self._just_spliced_s = profile.start_s - due_s
            self._spliced_s += self._just_spliced_s
            profile = profile.earlier(self._just_spliced_s)
        return self._step(profile, steps[-2].length_px)

    def _after_splice(self, profile: Profile) -> Profile:
        """A return into a quicker gait, such as a hop, gives back the time that this foot needs."""
        if not self._just_spliced_s:
            return profile
        own, other = self.steps[-2:]
        needed_s = own.profile.end_s + SHORTEST_SWING_S - profile.start_s
        given_s, self._just_spliced_s = min(max(needed_s, 0), self._just_spliced_s), 0.0
        self._spliced_s -= given_s
        self.steps[-1] = other._replace(profile=other.profile.earlier(-given_s))
        return profile.earlier(-given_s)

    def _repeats(self, profile: Profile) -> bool:
        """Whether the finger that left last has landed first. It matters, and shows, in a limp."""
        own, other = (step.profile.duration_s for step in self.steps[-2:])
        uneven = min(own, other) / max(own, other) < LIMP_RATIO
        like_other = abs(profile.duration_s - other) < abs(profile.duration_s - own)
        return uneven and like_other and not self.steps[-1].filler

    def _tread(self, index: int) -> Tread:
        step, (gait, limp) = self.steps[index], gait_of(self.steps, index, self.calibration)
        # The first step has none before it to be measured from.
        measured = self.steps[min(index or 1 + step.hop, len(self.steps) - 1)]
        length_px = measured.length_px if measured.hop != 2 or index else step.length_px
        length = min(length_px / self.calibration.step_px, LONGEST)
        tread = Tread(step.leg, step.profile.start_s, step.profile.end_s, gait, length, limp)
        if gait not in STRIKES_DEG:
            return tread
        strike, lift = foot_angles_deg(step.profile, self.calibration)
        return tread._replace(
            landing_rad=-math.radians(min(strike, STRIKES_DEG[gait])),
            lifting_rad=math.radians(min(max(lift, LIFTS_DEG[0]), LIFTS_DEG[1])),
        )
