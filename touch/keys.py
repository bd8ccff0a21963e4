"""Two keys in place of two fingers. They give the timing, and every step is an ordinary one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .recording import Calibration, Touch
from .studio import Studio

NAME = "keys"


@dataclass
class _Stroke:
    foot: str
    press: str
    start_s: float
    end_s: float | None = None


class Keys:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self._strokes: list[_Stroke] = []  # in order of touchdown, until all before have ended

    def press(self, foot: str, time_s: float, press: str) -> None:
        if not any(stroke.foot == foot and stroke.end_s is None for stroke in self._strokes):
            self._strokes.append(_Stroke(foot, press, time_s))

    def release(self, foot: str, time_s: float) -> None:
        for stroke in self._strokes:
            if stroke.foot == foot and stroke.end_s is None:
                stroke.end_s = time_s
        while self._strokes and (end_s := self._strokes[0].end_s) is not None:
            self._hand_over(self._strokes.pop(0), end_s)

    def _hand_over(self, stroke: _Stroke, end_s: float) -> None:
        studio, take = self._studio, self._studio.take
        if take is None or studio.name != NAME:
            take = studio.begin(NAME, stroke.foot, Calibration())
        y = -take.calibration.step_px * len(take.steps)
        samples = np.array([(time_s, 0, y, 0) for time_s in (stroke.start_s, end_s)])
        studio.add(take, Touch(samples, stroke.press))
