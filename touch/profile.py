"""What one touch says, and two in a row: the measures of the FingerWalk paper."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from .recording import Calibration, Touch

# A browser gives a contact 1 px across where the device reports no size.
NO_SIZE_PX = 0.5
# Equations 1 and 2, in the paper's pixels. It gives no D_max; a run's is about this.
ALPHA_MAX_DEG, H_MAX_PX, THETA_MAX_DEG, D_MAX_PX = 45.0, 20.0, 75.0, 25.0
STILL_PX = 1.0  # a centre that moves less says nothing of the foot


class Profile(NamedTuple):
    start_s: float
    end_s: float
    x_px: float  # where it first touched
    y_px: float
    back_px: float  # h, the peak of the touch traversal profile
    forward_px: float  # d, how far ahead of the first touch the centre leaves
    radius_px: float  # r, near its greatest; 0 where it is not known
    press: str | None

    @classmethod
    def of(cls, touch: Touch) -> Profile:
        times, x, y, radii = touch.samples.T
        traversal = y - y[0]
        if len(traversal) > 8:  # one wild sample is no peak
            inner = np.median([traversal[:-2], traversal[1:-1], traversal[2:]], axis=0)
            traversal = np.r_[0, inner, traversal[-1]]
        radius = float(np.percentile(radii, 80))
        measures = times[0], times[-1], x[0], y[0], traversal.max(), -traversal[-1]
        start, end, x_px, y_px, back, forward = map(float, measures)
        return cls(
            start, end, x_px, y_px, back, forward, radius * (radius > NO_SIZE_PX), touch.press
        )

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    def earlier(self, by_s: float) -> Profile:
        return self._replace(start_s=self.start_s - by_s, end_s=self.end_s - by_s)


def gait_identity(first: Profile, second: Profile) -> float:
    """G, equation 3: below 0 with a flight between the two, and 1 where they coincide."""
    return 2 * (first.end_s - second.start_s) / (first.duration_s + second.duration_s)


def foot_angles_deg(profile: Profile, calibration: Calibration) -> tuple[float, float]:
    """Equation 1 at touchdown and equation 2 at lift-off, or NaN for a centre that stays put."""
    if max(profile.back_px, abs(profile.forward_px)) < STILL_PX:
        return math.nan, math.nan
    to_paper = Calibration().firm_px / calibration.firm_px
    back, forward = to_paper * profile.back_px, to_paper * profile.forward_px
    strike = ALPHA_MAX_DEG * min(back / H_MAX_PX, 1)
    return strike, THETA_MAX_DEG * min((back + forward) / (back + D_MAX_PX), 1)
