"""Everything that is decided before any bone is posed."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...cpg.kuramoto import Drive, Rhythm, integrate
from ...curves.filters import blur, runs
from ...curves.keyed import Signal
from ...errors import Notice
from ...rigs.arrays import Floats
from ...rigs.rig import Rig
from ...rigs.rig_map import is_fore
from ..direction import Prints
from ..planning.line import leftward
from ..planning.plan import Plan
from ..planning.retake import rejoined_prints
from ..planning.tempo import Tempo
from ..stride import SAMPLES_PER_TICK, Scale
from ..style import side
from .drive import plan_drive
from .footing import set_down
from .footsteps import Footsteps, Steps, chosen_pitch_rad, plan_prints
from .gaze import plan_gaze
from .idle import Idle, plan_idle
from .leaps import Leaps, find_leaps
from .pins import delays_to_reach_s, land_on_time, tempo_for_pins, tread_on_pins

# In strides: how far the rhythm shifts to either side of a foothold that the ground has moved.
FOOTHOLD_FELT = 1.2
# The share of a foot's move aside that its end of the body goes with it.
GOING_ALONG = 0.4
# At a stand the body moves this many hip heights off a foot, this many ticks before it lifts.
UNLOADING, UNLOADING_AHEAD = 0.055, 0.35


@dataclass(frozen=True, eq=False)
class Score:
    plan: Plan
    tempo: Tempo  # the plan's, shifted to suit the footholds
    rhythm: Rhythm
    footsteps: Footsteps
    leaps: Leaps
    idle: Idle
    gaze_rad: Signal  # (samples, 2) where the head points: down, and to the left
    sway_m: Signal  # (samples, 2) the hips and shoulders, towards the feet that bear them
    notices: tuple[Notice, ...]
    spring_m: Signal | None = None  # the body's rise and fall, where no steady stride gives it
    # (samples, 2) the hips ahead of the route and above their usual height, in place of the style's
    hips_m: Signal | None = None
    upset: Signal | None = None  # as `Carried.upset`

    @property
    def rig(self) -> Rig:
        return self.plan.rig


def drive_for(plan: Plan) -> Drive:
    return plan_drive(plan.direction, plan.tempo, plan.pacing, plan.lags)


def compose(plan: Plan, drive: Drive) -> Score:
    """Run the oscillators, and lay their footsteps along the route."""
    rhythm, tempo = integrate(drive, start_cycle=drive.times[0]), plan.tempo
    if plan.direction.pins:
        tempo = tempo_for_pins(plan, tempo, plan_prints(plan, rhythm, tempo))
    natural, prints, notices = _laid(plan, rhythm, tempo)
    if plan.relief.tread_m.any():
        tempo = _in_step_with_stairs(plan, tempo, natural, prints)
        natural, prints, notices = _laid(plan, rhythm, tempo)
    sway = sway_m(plan, natural, prints)
    if plan.terrain.ground is not None:
        tempo, prints = _in_step_with_footholds(plan, tempo, natural, prints)
    for leg, steps in prints.items():
        prints[leg], late = land_on_time(plan, leg, steps)
        notices += late
    joined = rejoined_prints(plan.direction.retake, prints)
    footsteps = {
        leg: Steps.timed(steps, tempo, chosen_pitch_rad(plan, steps.touchdown_s))
        for leg, steps in joined.items()
    }
    leaps, idle = find_leaps(plan, footsteps), plan_idle(plan)
    gaze = plan_gaze(plan, idle)
    return Score(plan, tempo, rhythm, footsteps, leaps, idle, gaze, sway, tuple(notices))


def _laid(
    plan: Plan, rhythm: Rhythm, tempo: Tempo
) -> tuple[dict[str, Prints], dict[str, Prints], list[Notice]]:
    """The prints where the gait would have them, and where pins and the ground do."""
    natural, prints, notices = plan_prints(plan, rhythm, tempo), {}, []
    for leg, steps in natural.items():
        steps, pinned, unreachable = tread_on_pins(plan, leg, steps)
        prints[leg], groundless = set_down(plan, leg, steps, pinned)
        notices += unreachable + groundless
    return natural, prints, notices


def _in_step_with_stairs(
    plan: Plan, tempo: Tempo, natural: dict[str, Prints], prints: dict[str, Prints]
) -> Tempo:
    """Steps that fall midway between two treads would each pick either, and skip or repeat one."""
    moves = [_moves(natural[leg], prints[leg]) for leg in plan.rig.map.hind_legs]
    times_s, offsets_m = (np.concatenate(column) for column in zip(*moves, strict=True))
    order = times_s.argsort()
    times_s, offsets_m = times_s[order], offsets_m[order]
    delays_s = delays_to_reach_s(plan, times_s, offsets_m, slack=0)
    speeds = plan.sampled(plan.course.effort_m_s, times_s).clip(1e-6)
    treads_s = plan.sampled(plan.relief.tread_m, times_s) / speeds
    on_stairs = (treads_s > 0) & (np.abs(plan.route.at(times_s).slope) > 0.1) & (delays_s != 0)
    for start, end in runs(on_stairs):
        shares = np.unwrap((delays_s / treads_s.clip(1e-9))[start:end], period=1)
        delays_s[start:end] = (shares - np.round(shares.mean())).clip(-1, 1) * treads_s[start:end]
    return tempo.delayed(times_s[on_stairs], delays_s[on_stairs], 1.5 * FOOTHOLD_FELT)


def _moves(natural: Prints, moved: Prints) -> tuple[Floats, Floats]:
    """The middle of each stance, and how far (stances, 2) its footprint has been moved."""
    return (natural.touchdown_s + natural.liftoff_s) / 2, (moved.place_m - natural.place_m)[:, :2]


def _in_step_with_footholds(
    plan: Plan, tempo: Tempo, natural: dict[str, Prints], prints: dict[str, Prints]
) -> tuple[Tempo, dict[str, Prints]]:
    """Keep the body over its feet, where a stair has moved them all on or back."""
    moves = [_moves(natural[leg], steps) for leg, steps in prints.items()]
    times_s, offsets_m = (np.concatenate(column) for column in zip(*moves, strict=True))
    delays_s = delays_to_reach_s(plan, times_s, offsets_m, slack=0.01)
    if not delays_s.any():
        return tempo, prints
    shifted = tempo.delayed(times_s, delays_s, FOOTHOLD_FELT)
    return shifted, {
        leg: steps._replace(
            touchdown_s=shifted.when(np.interp(steps.touchdown_s, tempo.times_s, tempo.strides)),
            liftoff_s=shifted.when(np.interp(steps.liftoff_s, tempo.times_s, tempo.strides)),
        )
        for leg, steps in prints.items()
    }


def sway_m(plan: Plan, natural: dict[str, Prints], prints: dict[str, Prints]) -> Signal:
    times_s, sway = plan.course.times_s, np.zeros((len(plan.course.times_s), 2))
    hip_m, tick_s, _ = Scale.of(plan.rig)
    for leg, steps in prints.items():
        middle_s, offsets_m = _moves(natural[leg], steps)
        ends = [int(is_fore(leg))] if plan.rig.map.kind == "quadruped" else [0, 1]
        events_s = np.column_stack(steps[:2]).ravel()
        if offsets_m.any():
            aside = (offsets_m * leftward(plan.route.at(middle_s).heading_rad)).sum(axis=1)
            held = np.interp(times_s, events_s, aside.repeat(2))
            sway[:, ends] += GOING_ALONG * blur(held, 1.5 * SAMPLES_PER_TICK)[:, None]
        if plan.course.standing.any():
            lifted = np.searchsorted(events_s, times_s + UNLOADING_AHEAD * tick_s)
            lifted = (lifted % 2 == 0) & (lifted > 0) & (lifted < len(events_s))
            slow = (1 - plan.pacing.vigour / 0.8).clip(0) * len(ends) / 2
            unloading = blur(lifted * slow, 0.8 * SAMPLES_PER_TICK)
            sway[:, ends] -= side(leg) * UNLOADING * hip_m * unloading[:, None]
    return Signal(times_s, sway)
