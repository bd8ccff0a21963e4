"""The walker against the time that it simulates, and its basin against a plain loop."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator

import bpy
import numpy as np
from curve_tools import fresh, seconds
from limits import Row, exit_status

from footfall import api
from footfall.physics import basin
from footfall.physics.choices import system_of
from footfall.physics.settling import find_start
from footfall.physics.walking import walk, walked
from footfall.progress import finish

STEPS = 200
SYSTEMS = {
    "passive": system_of(entrained=False, downhill_deg=0.573),
    "entrained": system_of(oscillator="paper", downhill_deg=0.573),
}


def simulation() -> Iterator[Row]:
    """At the paper's size, whose steps are the quickest."""
    for name, system in SYSTEMS.items():
        state = find_start(system).state
        simulated_s = walk(system, state, STEPS)[-1].times_s[-1]
        spent_s = min(seconds(walk, system, state, STEPS) for _ in range(3))
        yield Row(f"Simulation, {name} / the time simulated, x 100", 100 * spent_s / simulated_s, 1)


def basins() -> Iterator[Row]:
    for name, system in SYSTEMS.items():
        starts = basin.starts_like(system, find_start(system).state)
        began = time.perf_counter()
        together = finish(basin.last_steps_m(system, starts, basin.STEPS))
        between = time.perf_counter()
        each = (tuple(start) for start in np.transpose(starts).tolist())
        singly = [walked(walk(system, start, basin.STEPS)) for start in each]
        ratio = (between - began) / (time.perf_counter() - between)
        if singly != np.isfinite(together).tolist():
            raise RuntimeError("The two ways found different basins")
        yield Row(f"Basin, {name}: batched / one start at a time", ratio, 0.1)


def keying() -> Iterator[Row]:
    fresh()
    human = api.add_character("human")
    frames = api.dynamic_walk(human, steps=100).frames
    pairs = [
        (
            seconds(api.dynamic_walk, human, steps=100),
            seconds(api.generate_gait, human, "walk", frames=frames),
        )
        for _ in range(3)
    ]
    dynamic_s, plain_s = np.min(pairs, axis=0)
    yield Row("Dynamic Walk / Generate Gait, for the same frames", dynamic_s / plain_s)


def main() -> int:
    print(f"\nBlender {bpy.app.version_string}")
    return exit_status((*simulation(), *basins(), *keying()))


if __name__ == "__main__":
    sys.exit(main())
