"""The walker and its oscillator as one system, advanced from one heel strike to the next.

Each leg has its own neuron. The input is the angle between the legs, and the output is a torque
between them. A state lists the planted leg first, so a strike swaps the neurons with the legs.
"""

from __future__ import annotations

from dataclasses import dataclass
from types import ModuleType
from typing import NamedTuple

from ..cpg.matsuoka import Matsuoka, Number
from .walker import Stance, Walker

# The planted and the swinging leg's angles, their rates, and then x and v of each one's neuron.
State = tuple[Number, ...]

STEP_S = 0.005
SCUFF_RAD = 0.05  # a foot that meets the ground less far ahead than this is only passing
FALLEN_RAD = 0.8  # of the planted leg
LONGEST_STEP_S = 3.0
LOCATINGS = 4
COASTING_RAD = 0.24  # the push-off fades downhill, as a person's does, and is gone on this slope


class Oscillator(NamedTuple):
    """Matsuoka's parameters, and what they drive, at the size of the paper's walker."""

    tau1: float
    tau2: float
    beta: float
    gamma: float
    h: float
    gain: float  # N m at the hip, for each unit of output
    # N s from the trailing foot at each strike. The paper has none, and a torque between the legs
    # cannot by itself pay for steps of much over 0.45 of a leg on the flat.
    push_off: float = 0.0

    @property
    def neurons(self) -> Matsuoka:
        return Matsuoka(*self[:5])


@dataclass(frozen=True)
class System:
    walker: Walker
    oscillator: Oscillator | None = None  # None is the passive walker
    step_s: float = STEP_S

    def start(self, a: Number, b: Number, da: Number, db: Number) -> State:
        """Just after a strike, with the trailing leg's neuron awake."""
        neurons = self.oscillator.neurons.held(a - b) if self.oscillator else (0 * a,) * 4
        return a, b, da, db, *neurons


class Swing:
    """One leg's stance. `xp` is `math` for one walker, and `numpy` for many."""

    def __init__(self, system: System, leg: int, xp: ModuleType) -> None:
        self.xp, self.oscillator = xp, system.oscillator
        self.neurons = system.oscillator.neurons if system.oscillator else None
        self.stance: Stance = system.walker.stances[leg]
        self.following: Stance = system.walker.stances[1 - leg]
        effort = min(max(1 - system.walker.slope_rad / COASTING_RAD, 0), 1)
        self.push_off_n_s = effort * system.oscillator.push_off if system.oscillator else 0.0

    def rates(self, state: State) -> State:
        a, b, da, db, x1, v1, x2, v2 = state
        if self.neurons is None or self.oscillator is None:
            dda, ddb = self.stance.accelerations(self.xp, a, b, da, db, 0.0)
            return da, db, dda, ddb, 0.0, 0.0, 0.0, 0.0
        dx1, dv1, dx2, dv2, output = self.neurons.rates(x1, v1, x2, v2, a - b)
        dda, ddb = self.stance.accelerations(self.xp, a, b, da, db, self.oscillator.gain * output)
        return da, db, dda, ddb, dx1, dv1, dx2, dv2

    def advanced(self, state: State, by_s: Number) -> State:
        """One step of fourth-order Runge-Kutta."""
        k1 = self.rates(state)
        k2 = self.rates(_moved(state, k1, by_s / 2))
        k3 = self.rates(_moved(state, k2, by_s / 2))
        k4 = self.rates(_moved(state, k3, by_s))
        return _moved(state, _moved(_moved(k1, k4, 1.0), _moved(k2, k3, 1.0), 2.0), by_s / 6)

    def clearance_m(self, state: State) -> Number:
        return self.stance.clearance_m(self.xp, state[0], state[1])

    def strikes(self, above_m: Number, state: State, below_m: Number) -> Number:
        """Whether the foot has come down, well ahead, with the hip past the planted foot."""
        return (above_m > 0) & (below_m <= 0) & (state[1] - state[0] > SCUFF_RAD) & (state[0] < 0)

    def located(self, state: State, within_s: Number) -> tuple[Number, State]:
        """When and how the foot meets the ground, which it does within that time."""
        early_s, early_m = 0.0, self.clearance_m(state)
        late_s, late_m = within_s, self.clearance_m(self.advanced(state, within_s))
        for _ in range(LOCATINGS):  # by false position
            at_s = early_s + (late_s - early_s) * early_m / (early_m - late_m + 1e-300)
            at_m = self.clearance_m(found := self.advanced(state, at_s))
            above, below = at_m > 0, at_m <= 0
            early_s, early_m = above * at_s + below * early_s, above * at_m + below * early_m
            late_s, late_m = below * at_s + above * late_s, below * at_m + above * late_m
        return at_s, found

    def struck(self, state: State) -> State:
        """The state in which the other leg's stance begins."""
        a, b, _, _, x1, v1, x2, v2 = state
        rates = self.following.struck(self.xp, self.stance, state, self.push_off_n_s)
        return b, a, *rates, x2, v2, x1, v1

    def upright(self, state: State) -> Number:
        """False once it has toppled, or its swinging leg has gone over the top."""
        return (abs(state[0]) < FALLEN_RAD) & (abs(state[1]) < 2 * FALLEN_RAD)


def _moved(state: State, rates: State, by: Number) -> State:
    # Written out, since a loop here doubles the cost of the whole simulation.
    s0, s1, s2, s3, s4, s5, s6, s7 = state
    r0, r1, r2, r3, r4, r5, r6, r7 = rates
    return (
        s0 + by * r0, s1 + by * r1, s2 + by * r2, s3 + by * r3,
        s4 + by * r4, s5 + by * r5, s6 + by * r6, s7 + by * r7,
    )  # fmt: skip
