"""How a running body rises and falls, from the force that each foot puts on the ground."""

from __future__ import annotations

import numpy as np

from ...rigs.arrays import Floats


def spring_height(cycles: Floats, duty: Floats | float, force_peak: Floats | float) -> Floats:
    """Height, in units of g x period^2 and about its mean, of a weight carried by one leg.

    Through the stance the leg pushes with sin(pi s) - force_peak sin(3 pi s), enough to carry the
    weight for a whole stride, and the height is that force less gravity, integrated twice. Heights
    add, so a body whose legs' shares sum to 1 falls at exactly g whenever all are in the air.
    """
    phase = cycles % 1
    stance = np.minimum(phase / duty, 1)
    impulse = 1 - force_peak / 3
    pushed = stance / 2 - (np.sin(np.pi * stance) - force_peak * np.sin(3 * np.pi * stance) / 9) / (
        2 * np.pi * impulse
    )
    lifted = duty * pushed + np.maximum(phase - duty, 0)
    mean_pushed = 1 / 4 - (1 - force_peak / 27) / (np.pi**2 * impulse)
    mean = duty**2 * mean_pushed + (1 - duty) / 2 - 1 / 6 + (duty - 1) / 4
    return lifted - phase**2 / 2 + (duty - 1) / 2 * phase - mean
