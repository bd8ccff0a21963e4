"""Learn the grasps that ship with Footfall, on the built-in human's hand. It takes minutes.

python scripts/learn_grasps.py
"""

from __future__ import annotations

from concurrent.futures import ProcessPoolExecutor
from functools import partial

import bpy

from footfall import api
from footfall.physics.climbing.body.physique import Physique, physique_of
from footfall.physics.climbing.grasps.database import Entry, dumps
from footfall.physics.climbing.grasps.learning import learn
from footfall.physics.climbing.grasps.library import SHIPPED, hand_measures
from footfall.physics.climbing.grasps.samples import sample_site
from footfall.physics.climbing.grasps.trial import Trial
from footfall.physics.climbing.shapes import SHAPES
from footfall.progress import finish
from footfall.scene.armature import read_armature
from footfall.scene.hands import read_hands

# Each round starts every pull from the best grasp so far, whichever pull that was learned for.
ROUNDS, GENERATIONS = 2, 15


def learned(physique: Physique, shape: str) -> Entry:
    site, grasps = sample_site(physique, shape), ()
    for _ in range(ROUNDS):
        grasps = finish(learn(Trial(physique, site), GENERATIONS, grasps))
    print(shape, [grasp.strengths_n.tolist() for grasp in grasps], flush=True)
    return Entry(shape, hand_measures(physique), site.profile_m, grasps)


def main() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    human = api.add_character("human")
    mapped = read_armature(human)
    physique = physique_of(mapped.rig, read_hands(human, mapped), {})
    with ProcessPoolExecutor() as pool:
        SHIPPED.write_text(dumps(pool.map(partial(learned, physique), SHAPES)), "utf-8")


if __name__ == "__main__":
    main()
