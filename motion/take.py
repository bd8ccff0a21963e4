"""A recording of any motion, as the checks read it."""

from __future__ import annotations

from dataclasses import dataclass

from ..rigs.arrays import Floats, seal
from ..rigs.clip import Clip
from ..rigs.rig import Rig


@dataclass(frozen=True, eq=False)
class Take:
    rig: Rig
    clip: Clip  # its bones carry its travel
    scales: Floats  # (samples, bones)
    first_frame: int
    substeps: int  # samples to a frame
    loops: bool

    def __post_init__(self) -> None:
        seal(self, scales=self.clip.turns.shape[:2])

    @property
    def frame_s(self) -> float:
        return float(self.clip.times_s[self.substeps] - self.clip.times_s[0])

    def frame(self, sample: float) -> float:
        return self.first_frame + float(sample) / self.substeps

    def sole_track(self, leg: str) -> Floats:
        foot = self.rig.skeleton.index(self.rig.map.leg_roles[leg]["foot"])
        return self.rig.sole_track(leg, self.clip, self.scales[:, foot, None, None])
