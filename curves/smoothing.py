"""Whittaker smoothers: z minimises |y - z|^2 + stiffness |D z|^2, for third differences D."""

from __future__ import annotations

import numpy as np

from ..rigs.arrays import Floats

ORDER = 3


class Smoothers:
    """One smoother for each of `cutoffs`, the cycles per sample where it about halves a wave.

    Round a loop of `samples` it is a filter. An open curve is the same less the three differences
    that span the seam, and Woodbury's identity takes those out exactly, so its ends are free.
    """

    def __init__(self, samples: int, cutoffs: Floats, *, loop: bool) -> None:
        self._samples, self._loop = samples, loop
        # Any stiffer smoother gives the same parabola, and only loses precision.
        stiffness = (2 * np.pi * cutoffs[:, None].clip(0.2 / samples)) ** (-2 * ORDER)
        difference = (1 - np.exp(-2j * np.pi * np.fft.rfftfreq(samples))) ** ORDER
        self._gains = 1 / (1 + stiffness * np.abs(difference) ** 2)
        self.kernels = np.fft.irfft(self._gains, samples)  # (cutoffs, samples), round the loop
        self.freedoms = samples * self.kernels[:, 0]  # (cutoffs,): the trace of each smoother
        if not loop:
            seam = np.fft.irfft(np.sqrt(stiffness) * self._gains * difference.conj(), samples)
            self._seam = np.stack([np.roll(seam, i, axis=1) for i in range(ORDER)], axis=1)
            apart = np.abs(np.arange(ORDER) - np.arange(ORDER)[:, None])
            self._release = np.linalg.solve(self.kernels[:, apart], self._seam)
            self.freedoms += (self._seam * self._release).sum(axis=(1, 2))

    def removed(self, values: Floats) -> Floats:
        """What each smoother takes from `values` (samples, curves): (curves, cutoffs, samples)."""
        rows = np.ascontiguousarray((values if self._loop else off_chord(values)).T)
        removed = np.fft.irfft(np.fft.rfft(rows)[:, None] * (1 - self._gains), self._samples)
        if not self._loop:
            removed -= (rows @ self._seam.swapaxes(1, 2) @ self._release).swapaxes(0, 1)
        return removed


def smooth(values: Floats, cutoff: float, *, loop: bool) -> Floats:
    """`values` (samples, curves), with more than three samples, through one smoother."""
    return values - Smoothers(len(values), np.array([cutoff]), loop=loop).removed(values)[:, 0].T


def off_chord(values: Floats) -> Floats:
    """`values` (samples, curves) less the straight line from their first sample to their last."""
    return values - np.linspace(values[0], values[-1], len(values))
