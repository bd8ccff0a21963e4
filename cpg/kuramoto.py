"""A network of Kuramoto phase oscillators with controlled amplitudes (Bhatti et al.).

    theta_i' = omega_i + sum_j lambda sin(theta_j - theta_i - dphi_ij)      (1)
    r_i''    = mu^2 (R_i - r_i) - 3/2 mu r_i'                               (2)
    x_i      = r_i (1 + sin theta_i)                                        (3)

Equation 1 locks where theta_j leads theta_i by dphi_ij. Footfall times are lags, so
dphi_ij = 2 pi (lag_i - lag_j). Times and rates may be in any one unit.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..curves import hermite
from ..rigs.arrays import Floats, seal

# RK4 follows equation 1 closely while oscillators x lambda x step stays under this.
STEADY_STEP = 0.35


@dataclass(frozen=True, eq=False)
class Drive:
    """What the network is asked to do. Between its times, each input changes linearly."""

    names: tuple[str, ...]
    times: Floats  # (steps,)
    frequency: Floats  # (steps, oscillators) omega / 2 pi
    lags: Floats  # (steps, oscillators) in cycles
    amplitude: Floats  # (steps, oscillators) R
    coupling: Floats | float  # lambda, the same for every pair: one, or one for each step
    settling: float  # mu

    def __post_init__(self) -> None:
        table = (len(self.times), len(self.names))
        seal(self, times=table[:1], frequency=table, lags=table, amplitude=table)
        longest_step = np.diff(self.times).max()
        if len(self.names) * np.max(self.coupling) * longest_step > STEADY_STEP + 1e-9:
            raise ValueError("The drive's time step is too long for its coupling")


@dataclass(frozen=True, eq=False)
class Beat:
    """The oscillators' states at some moments."""

    names: tuple[str, ...]
    cycles: Floats  # (samples, oscillators) theta / 2 pi; a leg lands on each whole number
    amplitudes: Floats  # (samples, oscillators) r

    def cycle(self, name: str) -> Floats:
        return self.cycles[:, self.names.index(name)]

    def amplitude(self, name: str) -> Floats:
        return self.amplitudes[:, self.names.index(name)]

    def output(self, name: str, peak: Floats | float = 0.25, harmonic: int = 1) -> Floats:
        """Equation 3, from 0 to 2r, `harmonic` times a cycle and highest `peak` cycles in."""
        theta = math.tau * (harmonic * (self.cycle(name) - peak) + 0.25)
        return self.amplitude(name) * (1 + np.sin(theta))

    def wave(self, name: str, peak: Floats | float, harmonic: int = 1) -> Floats:
        """The output about its mean, from -r to r."""
        return self.output(name, peak, harmonic) - self.amplitude(name)


@dataclass(frozen=True, eq=False)
class Rhythm:
    """The network's whole run."""

    names: tuple[str, ...]
    times: Floats  # (steps,)
    states: Floats  # (steps, 2, oscillators) cycles and amplitudes
    rates: Floats  # their derivatives

    def __post_init__(self) -> None:
        table = (len(self.times), 2, len(self.names))
        seal(self, times=table[:1], states=table, rates=table)

    def at(self, times: Floats) -> Beat:
        states = hermite.evaluate(self.times, self.states, self.rates, times)
        # Equation 2 is slightly underdamped, so a stopping amplitude dips below zero.
        return Beat(self.names, states[:, 0], states[:, 1].clip(0))

    def crossings(self, name: str, cycles: Floats) -> Floats:
        """When the oscillator first reaches each of these cycle counts."""
        reached = np.maximum.accumulate(self.states[:, 0, self.names.index(name)])
        return np.interp(cycles, reached, self.times)


def integrate(drive: Drive, start_cycle: float) -> Rhythm:
    """Run the network by RK4, from a locked start with an unlagged oscillator at `start_cycle`."""
    omega, shift = math.tau * drive.frequency, math.tau * drive.lags
    coupling = np.zeros_like(omega) + np.reshape(drive.coupling, (-1, 1))
    inputs = np.stack([omega, shift, drive.amplitude, coupling], axis=1)
    halfway = (inputs[:-1] + inputs[1:]) / 2
    mu = drive.settling
    # The part of the derivative of (theta, r, r') that is linear in them.
    linear = np.array([[0, 0, 0], [0, 0, 1], [0, -(mu**2), -1.5 * mu]])

    def derivative(state: Floats, given: Floats) -> Floats:
        # With z = exp(i (theta + shift)), the sum in equation 1 is Im(sum(z) / z_i).
        phasors = np.exp(1j * (state[0] + given[1]))
        rate = linear @ state
        rate[0] = given[0] + given[3] * (phasors.sum() / phasors).imag
        rate[2] += mu**2 * given[2]
        return rate

    states, rates = np.empty((2, len(inputs), 3, len(drive.names)))
    states[0] = math.tau * start_cycle - shift[0], drive.amplitude[0], np.zeros(len(drive.names))
    for n, step in enumerate(np.diff(drive.times).tolist()):
        state = states[n]
        k1 = rates[n] = derivative(state, inputs[n])
        k2 = derivative(state + step / 2 * k1, halfway[n])
        k3 = derivative(state + step / 2 * k2, halfway[n])
        k4 = derivative(state + step * k3, inputs[n + 1])
        states[n + 1] = state + step / 6 * (k1 + 2 * (k2 + k3) + k4)
    rates[-1] = derivative(states[-1], inputs[-1])

    to_cycles = np.array([[1 / math.tau], [1]])
    return Rhythm(drive.names, drive.times, states[:, :2] * to_cycles, rates[:, :2] * to_cycles)
