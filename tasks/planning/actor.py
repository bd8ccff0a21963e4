"""The character as the plan leaves it, step by step: where it is, and what it sits on and holds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...motion.stride import Scale
from ...rigs.arrays import Floats, unit
from ...rigs.rig import Rig
from ...rigs.rotations import Z
from ..acting.arm import Arm
from ..acting.posture import UPRIGHT, Posture
from ..acting.score import Bend, Glance, Move, Score, Step
from ..commands import Command
from ..grasping.grips import Grip
from ..language.wording import worded
from ..relations import resting_on
from ..routes.journey import Journey
from ..routes.navigator import Navigator
from ..world import Shift, Stand, Thing, World
from .loads import Lift
from .reaching import Postures

LED_RAD = np.radians(40)
ADULT_TICK_S = 0.306  # gestures are timed for a body whose tick is this


class Seated(NamedTuple):
    name: str
    posture: Floats
    has_room: bool  # to stand up in


@dataclass
class Held:
    """All as it lay when it was taken."""

    things: tuple[Thing, ...]  # the one that is gripped, and then all that rest on it
    grips: tuple[Grip, ...]
    heading_rad: float  # from which it was taken
    lift: Lift
    hold: int  # in the score
    lean: Floats = field(default_factory=UPRIGHT.copy)  # the posture that bears it
    effort: float = 0.0  # of the most burdened joint, as it is carried
    raised_m: float = 0.0  # over its usual height, to pass what it was taken from


@dataclass
class Actor:
    name: str
    rig: Rig
    arms: Mapping[str, Arm]
    navigator: Navigator
    world: World  # less what is in its hands
    score: Score
    stand: Stand
    seated: Seated | None = None
    held: dict[str, Held] = field(default_factory=dict)  # by the gripped thing's name
    moved: dict[str, Shift] = field(default_factory=dict)  # from where the scene has each
    clock_s: float = 0.0  # when the next thing can begin
    not_before_s: float = 0.0  # the script's own time for the command in hand
    settled_s: float = 0.0  # when its feet have come to rest

    @cached_property
    def postures(self) -> Postures:
        return Postures(self.rig, self.arms)

    @cached_property
    def tempo(self) -> float:
        """How much longer than an adult's its gestures take."""
        return Scale.of(self.rig).tick_s / ADULT_TICK_S

    @property
    def free_hands(self) -> list[str]:
        """The right one first."""
        full = {grip.side for held in self.held.values() for grip in held.grips}
        return [side for side in "RL" if side in self.arms and side not in full]

    def holder_of(self, name: str) -> Held | None:
        return next((h for h in self.held.values() if any(t.name == name for t in h.things)), None)

    def stack_on(self, name: str) -> list[Thing]:
        """The thing, and all that would move with it."""
        things, names = self.world.things, [name]
        for under in names:
            resting = resting_on(self.world, under) if len(things[under].triangles) else []
            riders = dict.fromkeys([*resting, *things[under].children])
            names += [over for over in riders if over in things and over not in names]
        return [things[name] for name in names]

    def hands_free_s(self, grips: Sequence[Grip]) -> float:
        moves = (self.score.moves.get(grip.side) for grip in grips)
        return max((own[-1].end_s for own in moves if own), default=0.0)

    def note(self, command: Command, start_s: float, end_s: float, **implied: Any) -> None:
        """List a step: the command itself, or else one of these fields that it implies."""
        done = Command(command.line, **implied) if implied else command
        self.score.steps.append(Step(worded(done), command.line, start_s, end_s, bool(implied)))
        self.score.duration_s = max(self.score.duration_s, end_s)

    def note_walk(self, command: Command, journey: Journey, name: str | None) -> None:
        """List the implied step to that thing, if there is one and any step was needed."""
        if name and journey.moves:
            self.note(command, journey.start_s, journey.arrive_s, verb="go", target=name)

    def travel(self, goals: Sequence[Stand], **how: Any) -> Journey:
        """To the best of these stands, with whatever it carries. `how` is as `Navigator.go`."""
        effort = max((held.effort for held in self.held.values()), default=0.0)
        girths = (np.ptp(h.things[0].bounds_m[:, :2], axis=0).max() / 2 for h in self.held.values())
        journey = self.navigator.go(
            self.world,
            self.stand,
            goals,
            max(self.clock_s, self.settled_s),
            pace=1 - 0.45 * effort**2,
            girth_m=float(max(girths, default=0.0)),
            **how,
        )
        if journey.moves:
            self.score.journeys.append(journey)
            self._lead_into(journey)
        self.stand, self.clock_s, self.settled_s = journey.end, journey.arrive_s, journey.end_s
        if how.get("seconds") is not None:  # the next command keeps to the script's own time
            self.clock_s = journey.end_s
        return journey

    def _lead_into(self, journey: Journey) -> None:
        """The head goes round first, and the chest next, as a person sets off a new way."""
        if journey.length_m < self.rig.hip_height_m or self.rig.map.kind != "biped":
            return
        start_s, tempo = journey.start_s, self.tempo
        places_m, headings_rad = journey.at(start_s + tempo * np.array([0, 1.2, 2.2]))
        turn_rad = headings_rad[1] - headings_rad[0]
        if abs(turn_rad) > LED_RAD:
            way = unit((places_m[2] - places_m[0]) * (1, 1, 0))
            at_m = places_m[0] + self.rig.height_m * (3 * way + 0.6 * Z)
            self.glance(at_m, start_s - 0.35 * tempo, start_s + 0.9 * tempo, 0.85)
            most_rad = 0.3 * all(len(held.grips) == 1 for held in self.held.values())
            twist = Posture(twist_rad=np.clip(turn_rad / 6, -most_rad, most_rad)).values
            self.bend(list(start_s + tempo * np.array([-0.15, 0.4, 1.3])), [twist, UPRIGHT])

    def bend(self, times_s: Sequence[float], postures: Sequence[Floats]) -> None:
        """Through these changes of posture, the first of which is none."""
        self.score.bends.append(Bend(np.array(times_s), np.array([UPRIGHT, *postures])))

    def move(self, side: str, move: Move) -> None:
        self.score.moves.setdefault(side, []).append(move)

    def finger(self, side: str, *keys: tuple[float, Floats | None]) -> None:
        """Key the fingers. None holds them as they are."""
        own = self.score.fingers.setdefault(side, [(-1.0, self.arms[side].hand.relaxed)])
        for time_s, angles in keys:
            own.append((max(time_s, own[-1][0] + 1e-3), own[-1][1] if angles is None else angles))

    def glance(self, at: Thing | Floats, start_s: float, end_s: float, share: float) -> None:
        """In passing, so that any look which the script asks for overrules it."""
        self.score.glimpses.append(Glance(start_s, max(end_s, start_s), at, share))
