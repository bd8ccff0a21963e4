"""The score, read at some moments."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...cpg.kuramoto import Beat
from ...rigs.arrays import Choice, Floats
from ...rigs.rig_map import LEGS
from ..planning.blend import Blend, Look
from ..planning.lags import limb_pairs, oscillator_lags, stagger
from ..planning.route import Spot
from ..stepping.idle import Fidget
from ..stepping.score import Score
from ..style import side


@dataclass(frozen=True, eq=False)
class Cue:
    score: Score
    times_s: Floats
    strides: Floats
    beat: Beat
    spot: Spot
    style: Blend

    @classmethod
    def at(cls, score: Score, times_s: Floats) -> Cue:
        strides, plan = score.tempo.at(times_s), score.plan
        beat = score.rhythm.at(strides)
        return cls(score, times_s, strides, beat, plan.route.at(times_s), plan.style(times_s))

    def take(self, samples: Choice) -> Cue:
        beat, style = self.beat, self.style
        return Cue(
            self.score,
            self.times_s[samples],
            self.strides[samples],
            Beat(beat.names, beat.cycles[samples], beat.amplitudes[samples]),
            self.spot.take(samples),
            Blend(style.looks, style.weights[samples]),
        )

    @cached_property
    def fidget(self) -> Fidget:
        return self.score.idle.at(self.times_s)

    @cached_property
    def upset(self) -> Floats:
        """The lean, alarm and reach (3, samples) of `Carried.upset`."""
        upset = self.score.upset
        return upset.at(self.times_s).T if upset else np.zeros((3, len(self.times_s)))

    @cached_property
    def vigour(self) -> Floats:
        return self.beat.amplitudes.mean(axis=1)

    @property
    def posture(self) -> Floats:
        """How fully the gait's carriage replaces the rest pose."""
        return np.minimum(self.vigour, 1.0)

    def control(self, name: str) -> Floats:
        return self.score.plan.direction.control(name, self.times_s)

    def wave(
        self, oscillator: str, path: str, delay: Floats | float = 0.0, harmonic: int = 1
    ) -> Floats:
        """The style's wave of that path, on that oscillator."""
        size, peak = self.style.wave(path, harmonic)
        return size * self.beat.wave(oscillator, peak + delay, harmonic) if size.any() else size

    def lurch(self, part: str, *, sided: bool = False) -> Floats:
        """A limp's pulse. With `sided`, that of a sore right leg is negative."""
        total = np.zeros(len(self.times_s))
        for leg in LEGS["biped"] if self.score.plan.limps else ():
            size, peak = self.style.wave(f"spare_{leg}.{part}")
            pulse = np.cos(np.pi * (self.beat.cycle(leg) - peak)) ** 4
            total += side(leg) ** sided * size * self.beat.amplitude(leg) * pulse
        return total

    def lengthwise(self, oscillator: str, path: str, delay: Floats | float = 0.0) -> Floats:
        """An up-down wave of the spine, neck or tail, whose beat lies midway between two feet's."""
        once = self.wave(oscillator, f"{path}_once", delay)
        return once + self.wave(oscillator, f"{path}_twice", delay - 0.25, harmonic=2)

    def sideways(self, oscillator: str, path: str, delay: Floats | float = 0.0) -> Floats:
        """A left-right wave of the neck or tail. It fades as the legs that it follows pair up."""
        pair = limb_pairs(self.score.rig.map.kind)[oscillator == "neck"]

        def apart(look: Look) -> float:
            return math.sin(math.pi * stagger(oscillator_lags(look.touchdowns), pair))

        size, peak = self.style.wave(path, gain=apart)
        return size * self.beat.wave(oscillator, peak + delay - 0.25)
