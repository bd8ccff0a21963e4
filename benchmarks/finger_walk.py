"""Name the gaits of synthetic recordings, and time the handling of each step of a long take.

Times are ratios to the step's own duration, or to a shorter take. Exits 1 if a figure
misses its limit.
"""

from __future__ import annotations

import json
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from typing import Any
from urllib.parse import urlsplit

import bpy
import numpy as np
import synthetic_hand
from curve_tools import fresh, seconds
from limits import Row, exit_status

import footfall
from footfall import api
from footfall.api.fingers import load_take
from footfall.api.preview import STRIDES
from footfall.operators.perform.run import Run
from footfall.touch.link import REQUESTS_A_SECOND

SEEDS, SEEDED_STEPS, MOST_WRONG_PERCENT = 100, 24, 5.0
STEPS, PART, MOST_OF_STEP, MOST_GROWTH = 1000, 200, 0.1, 1.25
EACH_GAIT = 10


def naming() -> Iterator[Row]:
    for gait in synthetic_hand.MANNERS:
        takes = (synthetic_hand.recording([(gait, SEEDED_STEPS)], seed) for seed in range(SEEDS))
        right = sum(tread.gait == gait for take in takes for tread in load_take(take).treads())
        wrong = 100 * (1 - right / (SEEDS * SEEDED_STEPS))
        yield Row(f"Steps of {gait} not named so, %", wrong, MOST_WRONG_PERCENT)


def medley(steps: int) -> dict[str, Any]:
    gaits = islice(cycle(synthetic_hand.MANNERS), steps // EACH_GAIT)
    return synthetic_hand.recording((gait, EACH_GAIT) for gait in gaits)


def handle(run: Run, number: int, touch: dict[str, Any]) -> float:
    """From the page's message to the evaluated pose."""
    url, body = (
        urlsplit(run.link.url),
        json.dumps({"take": "a", "from": number, "touches": [touch]}),
    )
    request = f"POST {url.path} HTTP/1.1\r\nHost: a\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    with socket.create_connection((url.hostname, url.port)) as page:
        page.sendall(request.encode())
        spent_s = seconds(run.poll, touch["samples"][-1][0]) + seconds(
            bpy.context.view_layer.update
        )
        if not page.recv(4096).startswith(b"HTTP/1.1 200"):
            raise RuntimeError(f"Touch {number} was refused")
    return spent_s


@contextmanager
def performing(human: bpy.types.Object, steps: int) -> Iterator[Run]:
    run = Run(human)
    try:
        for _ in STRIDES:
            run.poll()
        yield run
        if len(run.studio.take.steps) != steps or not run.preview.posing:
            raise RuntimeError("The character did not follow every step")
    finally:
        run.end(keep=False)


def live_s(human: bpy.types.Object, touches: list[dict[str, Any]]) -> tuple[np.ndarray, np.ndarray]:
    """Each step of the take, and of a new one in turns with its last, as the machine drifts."""
    long_s, new_s = [], []
    with performing(human, STEPS) as long, performing(api.add_character("human"), PART) as new:
        for number, touch in enumerate(touches):
            time.sleep(1 / REQUESTS_A_SECOND)
            long_s.append(handle(long, number, touch))
            if (early := number - (STEPS - PART)) >= 0:
                time.sleep(1 / REQUESTS_A_SECOND)
                new_s.append(handle(new, early, touches[early]))
    return np.array(long_s), np.array(new_s)


def handling() -> Iterator[Row]:
    fresh()
    human, recording = api.add_character("human"), medley(STEPS)
    starts_s = np.array([touch["samples"][0][0] for touch in recording["touches"]])
    # Half the time between one foot's touchdowns, since a hop's two come at once.
    step_s = np.pad((starts_s[2:] - starts_s[:-2]) / 2, 1, "edge")
    live, new = live_s(human, recording["touches"])
    short_s, long_s = (
        min(seconds(api.finger_walk, human, medley(steps)) for _ in range(3)) / steps
        for steps in (PART, STEPS)
    )
    yield Row("Live handling / the step's duration, median", np.median(live / step_s))
    yield Row("  the worst step", (live / step_s).max(), MOST_OF_STEP)
    growth = np.median(live[-PART:]) / np.median(new)
    yield Row(f"  the last {PART} steps of {STEPS:,} / a new take's", growth, MOST_GROWTH)
    yield Row("Keying the take / its duration", long_s / step_s.mean())
    yield Row(f"  for each step, {STEPS:,} steps / {PART}", long_s / short_s, MOST_GROWTH)
    yield Row("Both / the steps' duration", (live.mean() + long_s) / step_s.mean(), MOST_OF_STEP)


def main() -> int:
    footfall.register()
    print(f"\nBlender {bpy.app.version_string}")
    status = exit_status((*naming(), *handling()))
    footfall.unregister()
    return status


if __name__ == "__main__":
    sys.exit(main())
