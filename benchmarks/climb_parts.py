"""What each part of the climber adds, found by switching it off. It takes about half an hour."""

from __future__ import annotations

import sys
from collections.abc import Iterator

import numpy as np
from climb import WALLS, character, physique
from limits import Row, exit_status

from footfall.physics.climbing.ascent import Method, ascend
from footfall.physics.climbing.body.physique import Physique
from footfall.physics.climbing.control.fingers import GRIP_GAIN
from footfall.physics.climbing.grasps.grasp import WAYS
from footfall.physics.climbing.grasps.learning import held_n, plain_genes
from footfall.physics.climbing.grasps.library import shipped
from footfall.physics.climbing.grasps.samples import sample_site
from footfall.physics.climbing.grasps.synergies import FIST, grasp_angles
from footfall.physics.climbing.grasps.trial import Trial
from footfall.physics.climbing.setting import set_route
from footfall.progress import finish

METHODS = {
    "Whole": Method(),
    "No grip law": Method(grip_gain=0),
    "Limbs in turn, with no ratio": Method(by_ratio=False),
    "In turn, and never going back": Method(by_ratio=False, backtracks=False),
}


def pulls_n(body: Physique, gain: float) -> tuple[float, float]:
    """The learned grasps' mean and a fist's, over the shipped holds and every pull."""
    learned, fists = [], []
    for entry in shipped():
        trial = Trial(body, sample_site(body, entry.name), gain=gain)
        for way, grasp in zip(WAYS, entry.grasps, strict=True):
            palm = np.r_[grasp.knuckles_m, grasp.angles_rad]
            learned.append(held_n(trial, grasp_angles(grasp.synergies), palm, way))
            fists.append(held_n(trial, FIST, trial.seated(FIST, plain_genes(way)[3:]), way))
    return float(np.mean(learned)), float(np.mean(fists))


def rows(names: list[str]) -> Iterator[Row]:
    body = physique(character())
    (learned_n, fist_n), (lawless_n, _) = pulls_n(body, GRIP_GAIN), pulls_n(body, 0)
    yield Row("A learned grasp holds, N", learned_n)
    yield Row("With no grip law, N", lawless_n)
    yield Row("A fist holds, N", fist_n)
    yield Row("A fist / a learned grasp", fist_n / learned_n, round(1 / 1.5, 3))
    for name in names:
        tries = moves = 0
        for overhang_deg, count, _ in WALLS:
            walls = (set_route(4, 0.1, overhang_deg, seed).wall for seed in range(count))
            ascents = (finish(ascend(body, wall, 0, method=METHODS[name])) for wall in walls)
            topped = [(a.tries, len(a.moves)) for a in ascents if a.shortfall is None]
            tries, moves = np.sum([(tries, moves), *topped], axis=0)
            yield Row(f"{name}: topped, of {count} at {overhang_deg} degrees", len(topped))
        yield Row(f"{name}: moves tried / kept, in those", tries / max(moves, 1))


if __name__ == "__main__":
    sys.exit(exit_status(rows(sys.argv[1:] or list(METHODS))))
