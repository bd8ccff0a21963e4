"""Carry out a script's commands in turn, on a model of the character and its world.

Each command first brings about what it needs: a thing must be held to be put down, in reach to be
picked up, and a body must stand to walk. Those are the implied steps.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...errors import FootfallError
from ...progress import Work
from ...rigs.hands import Hand
from ...rigs.rig import Rig
from ..acting.arm import Arm
from ..acting.gaze import MOST_TURN_RAD, TURNING_S
from ..acting.posture import UPRIGHT
from ..acting.score import Glance, Score
from ..commands import Command
from ..headings import bearing_rad, wrapped
from ..routes.navigator import Navigator
from ..speech.utterance import speak
from ..world import Stand, World
from .actor import Actor
from .carrying import carried, start_holding
from .going import come_from, go_to, thing_named, turn_to
from .handling import pick_up, put_down
from .pacing import arrival_s
from .seating import sit_down, stand_up, start_seated

OPENING_S, CLOSING_S = 0.25, 0.5  # of stillness, so that nothing is cut off at either end
LOOK_S, BREATH_S = 1.5, 0.15
QUIET = ("wait", "say")  # a look goes on through these


@dataclass(frozen=True)
class Stage:
    name: str  # of the character
    rig: Rig
    hands: Mapping[str, Hand]
    world: World
    first_frame: int
    fps: float
    most_frames: int
    read_cues: Callable[[str], str]  # from a path as it was typed to the file's text


def plan(stage: Stage, commands: Sequence[Command]) -> Work[Score]:
    planner = _Planner(stage)
    following = _following(commands)
    for done, command in enumerate(commands):
        try:
            planner.carry_out(command, following[done])
        except FootfallError as error:
            raise command.refusal(str(error)) from None
        yield done / len(commands)
    return planner.finished()


def _following(commands: Sequence[Command]) -> list[Command | None]:
    """For each, the next that does more than look, wait or speak."""
    found: list[Command | None] = [None]
    for command in commands[:0:-1]:
        found.append(found[-1] if command.verb in ("look", *QUIET) else command)
    return found[::-1]


class _Planner:
    def __init__(self, stage: Stage) -> None:
        rig, world, navigator = stage.rig, stage.world, Navigator(stage.rig)
        start = Stand(navigator.grounded(world, np.zeros(2)), 0.0)
        arms = {side: Arm(rig, hand) for side, hand in stage.hands.items()}
        self.stage = stage
        self.actor = Actor(stage.name, rig, arms, navigator, world, Score(start, UPRIGHT), start)
        start_holding(self.actor)
        start_seated(self.actor)
        self.span_s = (0.0, 0.0)  # of the last command that others may overlap
        self.spoken_s, self.is_looking, self.last_verb = 0.0, False, ""

    def carry_out(self, command: Command, following: Command | None) -> None:
        actor, steps = self.actor, self.actor.score.steps
        self.last_verb = command.verb
        if command.overlaps:
            start_s = self._start_s(command, self.span_s[0])
            act = self._look if command.verb == "look" else self._say
            actor.clock_s = max(actor.clock_s, act(command, start_s))
        else:
            is_timed = command.at_frame is not None or command.when or command.verb == "wait"
            free_s = actor.clock_s if steps or is_timed else OPENING_S
            actor.clock_s = self._start_s(command, free_s)
            actor.not_before_s = actor.clock_s if is_timed else actor.not_before_s
            if command.source and command.verb not in ("pick", "put", "place"):
                come_from(actor, command, is_first=not steps)
            self._do(command, following)
            self.span_s = steps[-1].start_s, steps[-1].end_s
            if command.verb in ("look", *QUIET):
                actor.not_before_s = actor.clock_s
        if (actor.score.duration_s + 2 * CLOSING_S) * self.stage.fps >= self.stage.most_frames:
            raise FootfallError(
                f"the performance is over the limit of {self.stage.most_frames:,} frames here. "
                "Split the script, or shorten its waits."
            )

    def finished(self) -> Score:
        score = self.actor.score
        waits = self.last_verb == "wait" and score.duration_s > 0
        score.duration_s = max(score.duration_s + CLOSING_S * (not waits), self.actor.settled_s)
        if self.is_looking:
            score.looks[-1] = score.looks[-1]._replace(end_s=score.duration_s + TURNING_S)
        return score

    def _do(self, command: Command, following: Command | None) -> None:
        actor, verb, looks = self.actor, command.verb, self.actor.score.looks
        if verb in ("sit", "stand") and actor.rig.map.kind != "biped":
            raise FootfallError(
                f"'{actor.name}' is a quadruped, and only a biped sits. Use wait instead."
            )
        if verb == "go":
            go_to(actor, command, following)
        elif verb == "look":
            if self._is_behind(command) and not actor.seated:
                turn_to(actor, command, implied=True)
            actor.clock_s = self._look(command, actor.clock_s)
        elif verb == "say":
            actor.clock_s = self._say(command, actor.clock_s)
        elif verb == "wait":
            start_s, actor.clock_s = actor.clock_s, self._end_s(command, actor.clock_s, 0.0)
            actor.note(command, start_s, actor.clock_s)
        else:
            simple: dict[str, Callable[[Actor, Command], None]] = {
                "turn": turn_to,
                "pick": pick_up,
                "put": put_down,
                "place": put_down,
                "sit": sit_down,
                "stand": stand_up,
            }
            simple[verb](actor, command)
        if self.is_looking and verb in QUIET:
            looks[-1] = looks[-1]._replace(end_s=max(looks[-1].end_s, actor.clock_s))
        elif verb != "look":
            self.is_looking = False

    def _start_s(self, command: Command, free_s: float) -> float:
        stage, start_s = self.stage, free_s
        if command.at_frame is not None:
            start_s = (command.at_frame - stage.first_frame) / stage.fps
            if start_s < free_s - 0.5 / stage.fps:
                raise FootfallError(
                    f"frame {command.at_frame:g} is too early, since '{stage.name}' is not free "
                    f"until frame {stage.first_frame + math.ceil(free_s * stage.fps - 0.5)}. "
                    "Give a later frame, or hurry an earlier command with 'in N s'."
                )
        return arrival_s(self.actor.world, command.when, start_s) if command.when else start_s

    def _end_s(self, command: Command, start_s: float, usual_s: float) -> float:
        if command.until:
            return arrival_s(self.actor.world, command.until, start_s)
        return start_s + (usual_s if command.seconds is None else command.seconds)

    def _is_behind(self, command: Command) -> bool:
        actor = self.actor
        if actor.holder_of(command.target or ""):
            return False
        place_m = thing_named(actor, command.target).centre_at(np.array([actor.clock_s]))[0]
        aside_rad = bearing_rad(place_m - actor.stand.place_m) - actor.stand.heading_rad
        return bool(abs(wrapped(aside_rad)) > 1.15 * MOST_TURN_RAD)

    def _look(self, command: Command, start_s: float) -> float:
        actor = self.actor
        usual_s = max(self.span_s[1] - start_s, TURNING_S) if command.overlaps else LOOK_S
        end_s = self._end_s(command, start_s, usual_s)
        if held := actor.holder_of(command.target or ""):
            glance = Glance(start_s, end_s, carried(actor, held).thing.centre_m, is_carried=True)
        else:
            glance = Glance(start_s, end_s, thing_named(actor, command.target))
        actor.score.looks.append(glance)
        self.is_looking = command.seconds is None and command.until is None
        actor.note(command, start_s, end_s)
        return end_s if not (command.overlaps and self.is_looking) else actor.clock_s

    def _say(self, command: Command, start_s: float) -> float:
        cues = None if command.cues is None else self.stage.read_cues(command.cues)
        utterance = speak(command.text, seconds=command.seconds, cues=cues)
        start_s = max(start_s, self.spoken_s)
        end_s = start_s + utterance.duration_s
        self.actor.score.lines.append((start_s, utterance))
        self.actor.note(command, start_s, end_s)
        self.spoken_s = end_s + BREATH_S
        return end_s
