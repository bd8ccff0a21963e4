"""Matsuoka's oscillator: two neurons that inhibit each other, and tire.

    tau1 x1' = c - x1 - beta v1 - gamma [x2]+ - h [g]+        tau2 v1' = [x1]+ - v1
    tau1 x2' = c - x2 - beta v2 - gamma [x1]+ - h [g]-        tau2 v2' = [x2]+ - v2

`g` is the input, [g]+ is max(g, 0) and [g]- is max(-g, 0). The output is [x1]+ - [x2]+.
"""

from __future__ import annotations

from typing import Any, NamedTuple

Number = Any  # a float, or an array of them: the same arithmetic serves one oscillator or many


class Matsuoka(NamedTuple):
    tau1: float  # seconds for a neuron to rise
    tau2: float  # seconds for it to tire
    beta: float  # how much it tires
    gamma: float  # how much it inhibits the other
    h: float  # how much the input does
    c: float = 1.0  # the steady drive, which scales the output

    @property
    def beating_gammas(self) -> tuple[float, float]:
        """With no input it beats only between these. Below, it rests; above, one neuron wins."""
        return 1 + self.tau1 / self.tau2, 1 + self.beta

    def rates(
        self, x1: Number, v1: Number, x2: Number, v2: Number, g: Number
    ) -> tuple[Number, Number, Number, Number, Number]:
        """The rates of x1, v1, x2 and v2, and then the output."""
        tau1, tau2, beta, gamma, h, c = self
        y1, y2, above = (x1 + abs(x1)) * 0.5, (x2 + abs(x2)) * 0.5, (g + abs(g)) * 0.5
        return (
            (c - x1 - beta * v1 - gamma * y2 - h * above) / tau1,
            (y1 - v1) / tau2,
            (c - x2 - beta * v2 - gamma * y1 - h * (above - g)) / tau1,
            (y2 - v2) / tau2,
            y1 - y2,
        )

    def held(self, g: Number) -> tuple[Number, Number, Number, Number]:
        """Where x1, v1, x2 and v2 rest under an input `g` that is large enough to silence x1."""
        awake = self.c / (1 + self.beta) + 0 * g
        return self.c - self.gamma * awake - self.h * g, 0 * g, awake, awake
