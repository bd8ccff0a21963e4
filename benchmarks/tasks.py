"""Tasks against the time that they last, and against a tenth as many."""

from __future__ import annotations

import sys
from collections.abc import Iterator

import bpy
from curve_tools import fresh, seconds
from limits import Row, exit_status

from footfall import api
from footfall.batch.shots.props import add_prop

FPS = 24
ERRAND = """\
put GLASS on TABLE
say "One more, please."
put GLASS on BAR
sit down on CHAIR
"""


def bar_scene() -> bpy.types.Object:
    fresh(FPS)
    add_prop("CHAIR", "chair", (0, 0))
    add_prop("BAR", "counter", (-2.9, -0.8), 90)
    add_prop("GLASS", "glass", (-2.75, -1.1, 1.05), mass_kg=0.3)
    add_prop("BOTTLE", "bottle", (-2.85, -0.2, 1.05))
    add_prop("TABLE", "table", (0.9, -2.1), 90)
    return api.add_character("human")


def least_s(script: str, runs: int) -> float:
    return min(seconds(api.run_tasks, bar_scene(), script) for _ in range(runs))


def rows() -> Iterator[Row]:
    script = "put GLASS on TABLE"
    first, last = api.run_tasks(bar_scene(), script).frames
    ratio = least_s(script, 3) / ((last - first) / FPS)
    yield Row("The bar scene: planning and keying / its running time", ratio, 0.1)
    yield Row("40 commands / 4 of them", least_s(10 * ERRAND, 2) / least_s(ERRAND, 3), 12)


def main() -> int:
    print(f"\nBlender {bpy.app.version_string}")
    return exit_status(rows())


if __name__ == "__main__":
    sys.exit(main())
