"""The grasps for a site: shipped, remembered from an earlier climb, or learned now."""

from __future__ import annotations

import hashlib
import math
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np

from ....progress import Work
from ....rigs.arrays import Floats
from ..body.physique import Physique
from ..sites import Site
from .database import Entry, loads
from .grasp import Grasp
from .samples import sample_site
from .trial import Trial

SHIPPED = Path(__file__).parents[1] / "grasps.json"
ALIKE_M, SAME_HAND = 0.0065, 0.01  # between shapes as a root mean square, and hands as a share
# Learning on demand starts from the nearest that is known.
NEW_SHAPE_GENERATIONS, NEW_HAND_GENERATIONS = 4, 1


class Store(Protocol):
    def recall(self, key: str) -> Entry | None: ...
    def remember(self, key: str, entry: Entry) -> None: ...


@cache
def shipped() -> tuple[Entry, ...]:
    return tuple(loads(SHIPPED.read_text("utf-8")))


def hand_measures(physique: Physique) -> Floats:
    fingers = [finger for finger in physique.hands["L"].fingers if not finger.is_thumb]
    lines = (np.vstack([finger.pivots_m, finger.balls_m[-1, :3]]) for finger in fingers)
    length_m = np.mean([np.linalg.norm(np.diff(line, axis=0), axis=1).sum() for line in lines])
    radius_m = np.mean([finger.balls_m[:, 3].mean() for finger in fingers])
    bones = sum(len(finger.bones) for finger in fingers)
    return np.array([bones, physique.scale * length_m, physique.scale * radius_m])


class Library:
    """A stored entry serves only the very shape and hand that it was learned for, so that a climb
    does not depend on which walls were climbed before it."""

    def __init__(self, physique: Physique, store: Store | None) -> None:
        self.physique, self.store, self.hand = physique, store, hand_measures(physique)
        self.known = [entry for entry in shipped() if np.allclose(entry.hand, self.hand, SAME_HAND)]
        self.fitted: dict[str, Entry] = {}
        self.found: dict[tuple[Site, str], tuple[Grasp, ...]] = {}

    def grasps(self, site: Site, side: str) -> Work[tuple[Grasp, ...]]:
        if (site, side) not in self.found:
            profile_m = site.profile_m if side == "L" else site.profile_m[::-1]
            entry = min([*self.known, *shipped()], key=lambda entry: _unlike_m(entry, profile_m))
            if _unlike_m(entry, profile_m) > ALIKE_M:
                entry = yield from self._learned(site, side == "R", entry, NEW_SHAPE_GENERATIONS)
            elif not any(entry is own for own in self.known):
                entry = yield from self._fitted(entry)
            self.found[site, side] = entry.grasps
        return self.found[site, side]

    def _fitted(self, entry: Entry) -> Work[Entry]:
        """A shipped shape's grasps, for this hand."""
        if entry.name not in self.fitted:
            sample = sample_site(self.physique, entry.name)
            fitted = yield from self._learned(sample, False, entry, NEW_HAND_GENERATIONS)
            self.fitted[entry.name] = fitted
        return self.fitted[entry.name]

    def _learned(self, site: Site, mirrored: bool, like: Entry, generations: int) -> Work[Entry]:
        profile_m = site.profile_m[::-1] if mirrored else site.profile_m
        millimetres = (1e3 * np.r_[self.hand, profile_m.ravel()]).round().astype("<i8")
        key = hashlib.sha256(millimetres.tobytes()).hexdigest()[:20]
        entry = self.store.recall(key) if self.store else None
        if entry is None or _unlike_m(entry, profile_m) > ALIKE_M:
            from .learning import learn  # DEAP is slow to import, and mostly not needed

            trial = Trial(self.physique, site, mirrored=mirrored)
            grasps = yield from learn(trial, generations, like.grasps)
            entry = Entry(site.hold.name, self.hand, profile_m.round(4), grasps)
            if self.store:
                self.store.remember(key, entry)
        self.known.append(entry)
        return entry


def _unlike_m(entry: Entry, profile_m: Floats) -> float:
    if entry.profile_m.shape != profile_m.shape:
        return math.inf
    return float(np.nan_to_num(np.sqrt(np.mean((entry.profile_m - profile_m) ** 2)), nan=math.inf))
