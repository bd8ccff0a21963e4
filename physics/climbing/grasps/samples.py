"""A built-in hold, alone on a wall, to learn and to measure grasps on."""

from __future__ import annotations

from ....rigs.rotations import Y
from ..body.physique import Physique
from ..model import build
from ..shapes import pieces_of
from ..sites import Prober, Site, find_sites
from ..wall import Hold, Wall


def sample_site(physique: Physique, shape: str) -> Site:
    wall = Wall((Hold(shape, pieces_of(shape)),), 0 * Y, Y.copy())
    return next(find_sites(Prober(build(physique.links[:1], wall), wall), wall, 0))
