"""How far the body goes between performed steps: as far as they ask, and the legs reach."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...curves.filters import blur, dilate, integral, undercut
from ...curves.keyed import Keyed
from ...errors import Notice
from ...rigs.arrays import Floats
from ..direction import Direction, Path, Trail
from ..planning.course import Course, guide_line, moves, plan_course
from ..planning.line import Line, ahead
from ..planning.pacing import DOWNHILL, TALLEST_STEP, TURNING_STANCE, UPHILL
from ..planning.relief import Relief, shape_relief, survey_ground
from ..planning.terrain import Terrain
from ..stride import GRAVITY, SAMPLES_PER_TICK, Scale, style_of
from .footwork import PAUSE_S, RUNS, Footwork

COASTING_S = 0.22  # the body goes on for this long with both feet down
HARDEST_SURGE = 0.6  # in g
SHORTENINGS = 3
# A foot that rolls less reaches less far, and a full step would be a crouch. These are the heel
# strike and the lift-off of a full roll, and the share of a step that each gives.
FULL_ROLL_RAD, ROLLED = np.radians((-26, 66)), np.array([0.1, 0.42])
# The shares of their lengths that are left to the step with a rest in it, and to the one before.
INTO_REST = (0.5, 0.7)
UPRIGHT = 0.8  # the share of a run's reach that is left to a body that straightens up to rest


@dataclass(frozen=True, eq=False)
class Travel:
    terrain: Terrain
    direction: Direction
    footwork: Footwork
    times_s: Floats

    @cached_property
    def scale(self) -> Scale:
        return Scale.of(self.terrain.rig)

    @cached_property
    def stepping(self) -> Floats:
        """1, but 0 in a rest on both feet."""
        within = (self.times_s > self.footwork.touchdown_s[1]) & (
            self.times_s < self.footwork.liftoff_s[-2]
        )
        lifted = 1.0 * (within & (self.footwork.feet_down(self.times_s) < 2))
        stepping = dilate(lifted, COASTING_S / self.scale.step_s)
        stepping[self.times_s <= self.footwork.touchdown_s[1]] = self.direction.start != "standing"
        stepping[self.times_s >= self.footwork.liftoff_s[-2]] = self.direction.end != "standing"
        return stepping

    def timing_m(self, name: str) -> Floats:
        """A length of each tread's gait."""
        style = style_of(self.terrain.rig)
        lengths = [getattr(style.timing(tread.gait), name) for tread in self.footwork.treads]
        return self.scale.hip_m * np.array(lengths)

    @cached_property
    def rolling(self) -> Floats:
        """The share of its gait's reach that each tread has."""
        work, springs = self.footwork, style_of(self.terrain.rig).springs
        pitch = np.column_stack([work.column("landing_rad"), work.column("lifting_rad")])
        lost = np.nan_to_num(1 - pitch / FULL_ROLL_RAD).clip(0, 1) @ ROLLED
        return 1 - lost * np.array([not springs(tread.gait) for tread in work.treads])

    def laid(self) -> tuple[Course, Relief]:
        """The course says what ground is met, and a slope then shortens the steps."""
        work = self.footwork
        rests = (work.liftoff_s - work.touchdown_s > PAUSE_S) & np.isin(work.column("gait"), RUNS)
        longest_m = self.rolling * self.timing_m("longest_stance") * np.where(rests, UPRIGHT, 1)
        course, relief = self._over_ground(longest_m)
        if relief.slope.any():
            # Shorter steps reach a slope later, so it is looked up by distance.
            return self._over_ground(longest_m, (course.along_m, relief))
        return course, relief

    @cached_property
    def path(self) -> Path:
        guide, rig = self.direction.guide, self.terrain.rig
        if isinstance(guide, Path):
            return guide
        if isinstance(guide, Trail) and moves(rig, guide):
            return Path(guide.name, guide.place_m.values)
        start = guide.place_m.values[0] if guide else np.zeros(3)
        onward = np.r_[ahead(guide.yaw_rad.values[:1] if guide else np.zeros(1))[0], 0]
        return Path("", np.array([start, start + self.scale.hip_m * onward]))

    @cached_property
    def line(self) -> Line:
        return guide_line(self.terrain.rig, self.path)

    def _over_ground(
        self, longest_m: Floats, ground: tuple[Floats, Relief] | None = None
    ) -> tuple[Course, Relief]:
        along_m = self._along_m(longest_m, ground)
        guide = self.path._replace(distance_m=Keyed(self.times_s, along_m))
        direction = replace(self.direction, guide=guide)
        course = plan_course(self.terrain.rig, direction, self.times_s)
        beyond = direction.shows(self.times_s) & (along_m > self.line.length_m)
        if guide.name and not guide.cyclic and beyond.any():
            frame = direction.frame(self.times_s[beyond.argmax()])
            message = (
                f"{guide.name} runs out at frame {frame}, and the steps go straight on. "
                "Make it longer."
            )
            course = replace(
                course, notices=(*course.notices, Notice("path_short", frame, message))
            )
        survey = survey_ground(self.terrain, direction, course)
        return course, shape_relief(self.terrain, direction, course, survey, ())

    def _along_m(self, longest_m: Floats, ground: tuple[Floats, Relief] | None) -> Floats:
        work, times_s, step_s = self.footwork, self.times_s, self.scale.step_s
        lengths_m = work.column("length") * self.timing_m("stride") / np.where(work.hops, 1, 2)
        lengths_m *= self.rolling * self.direction.control("stride_length", work.touchdown_s)
        beats_s, lengths_m = work.touchdown_s[work.beats], lengths_m[work.beats]
        # A foot lands about half a step ahead of the body, and a hop lands under it.
        covered_m = (lengths_m[1:] + lengths_m[:-1]) / 2
        covered_m = np.where(work.hops[work.beats][1:], lengths_m[1:], covered_m)
        spent_s = np.diff(np.interp(beats_s, times_s, integral(self.stepping, step_s)))
        rests = np.diff(beats_s) - spent_s > COASTING_S
        rests[-1] |= self.direction.end == "standing"
        covered_m *= np.where(rests & ~work.hops[work.beats][1:], INTO_REST[0], 1)
        covered_m[:-1] *= np.where(rests[1:], INTO_REST[1], 1)
        paces = covered_m / spent_s.clip(step_s)
        between = (np.searchsorted(beats_s, times_s) - 1).clip(0, len(paces) - 1)
        contacts_s = np.column_stack([work.touchdown_s, work.liftoff_s])
        spanned = (np.searchsorted(beats_s, contacts_s, side="right") - 1).clip(0, len(paces) - 1)

        for _ in range(SHORTENINGS + 1):
            speeds = undercut(paces[between] * self.stepping, HARDEST_SURGE * GRAVITY * step_s)
            along_m = integral(blur(speeds, SAMPLES_PER_TICK), step_s)
            along_m -= np.interp(0, times_s, along_m)
            strain = self._strain(np.interp(contacts_s, times_s, along_m), longest_m, ground)
            if strain.max() < 1.02:
                break
            worst = np.ones(len(paces))
            for end in spanned.T:
                np.maximum.at(worst, end, strain)
            paces = paces / worst
        return along_m

    def _strain(
        self, ends_m: Floats, longest_m: Floats, ground: tuple[Floats, Relief] | None
    ) -> Floats:
        """How far the body moves over each foot, as a share of the most that it may."""
        covered_m, headings = np.diff(ends_m)[:, 0], self.line.at(ends_m.ravel())[1].reshape(-1, 2)
        # The feet of a stand are under the body, so all of their reach is to one side.
        covered_m[:2] *= 1 + (self.direction.start == "standing")
        covered_m[-2:] *= 1 + (self.direction.end == "standing")
        strain = np.maximum(covered_m / longest_m, np.abs(np.diff(headings)[:, 0]) / TURNING_STANCE)
        if ground is None:
            return strain
        along_m, relief = ground
        slope = np.interp(ends_m.mean(axis=1), along_m, relief.slope).clip(-0.7, 0.7)
        climb = UPHILL * slope.clip(0) - DOWNHILL * slope.clip(max=0)
        rise = covered_m * np.abs(slope) / (2 * TALLEST_STEP["biped"] * self.scale.hip_m)
        return np.maximum(np.maximum(strain, rise), covered_m * (1 + climb) / longest_m)
