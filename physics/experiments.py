"""The experiments of Liu, Yang and Zhang. Each verdict is worked out from its run."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, takewhile
from typing import NamedTuple

from ..progress import finish
from .basin import basin
from .choices import PRESETS
from .coupling import System
from .settling import PASSIVE_SLOPE_RAD, find_start
from .walker import Leg, Walker
from .walking import Step, walk, walked

STEPS, SHUFFLES = 100, 1000
FULL_STEP_M = 0.06
SLOPE_STEP_RAD, UPHILL_RAD = 0.002, -0.005
HEAVY, SHORT = Leg().scaled(1, 1.5), Leg().scaled(7 / 8, 1)
LARGER, LIMPING = 3.0, 1.05


class Finding(NamedTuple):
    experiment: str
    claim: str
    found: str
    agrees: bool


def findings() -> Iterator[Finding]:
    passive, entrained = System(Walker(slope_rad=PASSIVE_SLOPE_RAD)), _entrained(PASSIVE_SLOPE_RAD)
    for name, claim, system in (
        ("Passive, down 0.01 rad", "Walks", passive),
        ("Entrained, down 0.01 rad", "Walks, much the same", entrained),
    ):
        yield Finding(name, claim, *_told(_run(system)))

    steps = _run(System(Walker()), SHUFFLES)
    lengths = ", ".join(f"{step.length_m:.3f}" for step in (*steps[:51:25],))
    found = f"Steps 1, 26 and 51 are {lengths} m. {_told(steps)[0]}"
    yield Finding("Passive, on the flat", "Dies out", found, not _told(steps)[1])
    yield Finding("Entrained, on the flat", "Walks", *_told(_run(_entrained(0))))

    steady = find_start(passive).state
    small, large = (int(finish(basin(system, steady)).sum()) for system in (passive, entrained))
    found = f"{large} starts walk, against {small} passive: {large / small:.1f} times as many"
    yield Finding("Basin, down 0.01 rad", "Is larger entrained", found, large >= LARGER * small)

    gentle, steep = _steepest_rad(passive), _steepest_rad(entrained)
    found = f"From one start, up to {steep:.3f} rad, against {gentle:.3f} passive"
    yield Finding("Steeper slopes", "Walks", found, steep > 2 * gentle)

    steps = _run(_entrained(0, HEAVY, Leg()))
    found, walks = _told(steps)
    brief_s, long_s = sorted(step.duration_s for step in steps[-2:])
    yield Finding("One leg at 150% mass", "Limps", found, walks and long_s > LIMPING * brief_s)
    for name, legs in (("Both legs", (SHORT, SHORT)), ("One leg", (SHORT, Leg()))):
        yield Finding(f"{name} 1/8 shorter", "Walks", *_told(_run(_entrained(0, *legs))))

    found, walks = _told(_run(_entrained(UPHILL_RAD)))
    yield Finding(f"Up {-UPHILL_RAD} rad", "Falls, however it is tuned", found, not walks)


def _entrained(slope_rad: float, *legs: Leg) -> System:
    left, right = legs or Walker().legs
    return System(Walker((left, right), slope_rad), PRESETS["paper"])


def _run(system: System, steps: int = STEPS) -> list[Step]:
    return walk(system, find_start(system).state, steps)


def _told(steps: list[Step]) -> tuple[str, bool]:
    """What it did, and whether that was a walk of full steps."""
    if not walked(steps):
        return f"Falls in step {len(steps)}", False
    sizes = dict.fromkeys(
        f"{step.length_m:.3f} m in {step.duration_s:.3f} s" for step in steps[-2:]
    )
    full = min(step.length_m for step in steps) > FULL_STEP_M
    return f"{len(steps)} steps of {', and '.join(sizes)}", full


def _steepest_rad(system: System) -> float:
    """Set going each time as it walks on its own slope."""
    state, own_rad = find_start(system).state, system.walker.slope_rad

    def walks(slope_rad: float) -> bool:
        return walked(
            walk(System(Walker(slope_rad=slope_rad), system.oscillator), state, STEPS // 2)
        )

    return max(takewhile(walks, count(own_rad, SLOPE_STEP_RAD)))
