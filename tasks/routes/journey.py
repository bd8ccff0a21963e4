"""One move from a stand to a stand."""

from __future__ import annotations

from dataclasses import dataclass

from ...curves.keyed import Keyed
from ...rigs.arrays import Floats
from ..world import Stand


@dataclass(frozen=True, eq=False)
class Journey:
    start_s: float
    arrive_s: float  # the body has all but stopped
    end_s: float  # the feet have settled
    end: Stand  # its heading runs on from the start's, so it may be whole turns from the goal's
    goal: int  # which of the goals it reached, or was making for when it was cut short
    gait: str
    length_m: float
    poses: Keyed  # (keys, 4) place and heading
    cramped: Keyed  # from 0 with room to swing the limbs, to 1 with none

    @property
    def moves(self) -> bool:
        """False where it was already there."""
        return self.end_s > self.start_s

    def at(self, times_s: Floats) -> tuple[Floats, Floats]:
        """Place (samples, 3) and heading (samples,), which hold before the start and after."""
        poses = self.poses.at(times_s)
        return poses[:, :3], poses[:, 3]
