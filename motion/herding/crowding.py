"""Find animals that would touch, as where a herd's way crosses itself."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ...errors import Notice
from ..planning.line import ahead, leftward
from ..stride import Scale
from .formation import body_of
from .herd import Herd


def crowding(herd: Herd, seeds: Mapping[int, int]) -> tuple[Notice, ...]:
    """The first meeting among the animals with these numbers."""
    body, numbers = body_of(herd.rig), list(seeds)
    times_s = np.arange(0, herd.direction.duration_s + 1e-9, Scale.of(herd.rig).tick_s / 3)
    places_m, headings = herd.places_m(seeds, times_s)
    for sample, time_s in enumerate(times_s.tolist()):
        apart_m, heading = (
            places_m[None, :, sample] - places_m[:, None, sample],
            headings[:, sample],
        )
        touching = np.abs((apart_m * ahead(heading)[:, None]).sum(axis=-1)) < body.length_m
        touching &= np.abs((apart_m * leftward(heading)[:, None]).sum(axis=-1)) < body.width_m
        np.fill_diagonal(touching, False)
        if touching.any():
            one, other = (numbers[index] for index in np.argwhere(touching)[0])
            frame = herd.direction.frame(time_s)
            message = (
                f"Animals {one} and {other} touch at frame {frame}. Widen the spacing or the "
                "bends, or keep the guide from crossing the herd."
            )
            return (Notice("herd_crowded", frame, message),)
    return ()
