"""Everything that is decided before any bone is posed."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ..cpg.kuramoto import Beat, Drive, Rhythm, integrate
from ..rigs.arrays import Floats
from ..rigs.rig import Rig
from .controls import Controls
from .drive import MARGIN_STRIDES, limb_pairs, oscillator_lags, stagger
from .footsteps import Footsteps, plan_footsteps
from .route import Route
from .stride import Stride
from .style import Wave


@dataclass(frozen=True, eq=False)
class Score:
    rig: Rig
    stride: Stride
    controls: Controls
    route: Route
    rhythm: Rhythm
    footsteps: Footsteps

    @property
    def posture(self) -> float:
        """How fully the gait's carriage replaces the rest pose."""
        return min(self.stride.vigour, 1.0)

    def sideways(self, beat: Beat, oscillator: str, wave: Wave, delay: float = 0.0) -> Floats:
        """A left-right wave of the neck or tail. It fades as the legs that it follows pair up."""
        hind, fore = limb_pairs(self.stride.touchdowns)
        lags = oscillator_lags(self.stride.touchdowns)
        apart = stagger(lags, fore if oscillator == "neck" else hind)
        return wave[0] * math.sin(math.pi * apart) * beat.wave(oscillator, wave[1] + delay - 0.25)


def lengthwise(beat: Beat, oscillator: str, once: Wave, twice: Wave, delay: float = 0.0) -> Floats:
    """An up-down wave of the spine, neck or tail, whose beat lies midway between two feet's."""
    each_stride = once[0] * beat.wave(oscillator, once[1] + delay)
    return each_stride + twice[0] * beat.wave(oscillator, twice[1] + delay - 0.25, harmonic=2)


def compose(rig: Rig, stride: Stride, controls: Controls, drive: Drive) -> Score:
    """Run the oscillators, and lay their footsteps along a straight route."""
    rhythm = integrate(drive, start_cycle=-MARGIN_STRIDES)
    route = Route.straight(stride.speed_m_s, drive.times_s[0], drive.times_s[-1])
    footsteps = plan_footsteps(rig, stride, controls, route, rhythm)
    return Score(rig, stride, controls, route, rhythm, footsteps)
