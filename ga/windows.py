"""Short runs of keys, which are tried many at a time in place of what a placement has there."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..rigs.arrays import Bools, Floats, Ints
from .series import Course, Keys, ranges, starts


class Windows(NamedTuple):
    """Runs of keys, one after another. Each begins and ends on a key of the placement."""

    keys: Keys
    sizes: Ints  # (windows,) keys in each

    @property
    def firsts(self) -> Ints:
        return starts(self.sizes)

    @property
    def lasts(self) -> Ints:
        return self.sizes.cumsum() - 1

    @property
    def segments(self) -> Ints:
        """The keys that a segment follows."""
        return ranges(self.firsts, self.sizes - 1)

    @classmethod
    def joined(cls, parts: Sequence[Windows]) -> Windows:
        return cls(Keys.joined([p.keys for p in parts]), np.concatenate([p.sizes for p in parts]))

    def only(self, chosen: Bools) -> Windows:
        return Windows(self.keys.take(chosen.repeat(self.sizes)), self.sizes[chosen])

    def errors(self, course: Course) -> Floats:
        """Each window's largest error at any sample, in tolerances."""
        return np.maximum.reduceat(course.errors(self.keys, self.segments), self.firsts)

    def places_in(self, keys: Keys) -> tuple[Ints, Ints]:
        """Which of `keys` each window begins and ends on."""
        firsts, lasts = keys.sites.searchsorted(
            self.keys.sites[np.array([self.firsts, self.lasts])]
        )
        return firsts, lasts

    def put_into(self, keys: Keys) -> Keys:
        """`keys` with these windows, which share at most an end, in place of what they span."""
        firsts, lasts = self.places_in(keys)
        slopes, stays = keys.slopes.copy(), np.ones(len(keys.sites), bool)
        slopes[1, firsts] = self.keys.slopes[1, self.firsts]
        slopes[0, lasts] = self.keys.slopes[0, self.lasts]
        stays[ranges(firsts + 1, lasts - firsts - 1)] = False
        inner = self.keys.take(ranges(self.firsts + 1, self.sizes - 2))
        both = Keys.joined([keys._replace(slopes=slopes).take(stays), inner])
        return both.take(np.argsort(both.sites, kind="stable"))
