"""Simulated joint angles, as a clip of the rig that the body was made from."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import mujoco
import numpy as np

from ...curves import hermite
from ...curves.filters import blur
from ...rigs.arrays import Floats, unit
from ...rigs.clip import Clip
from ...rigs.rotations import IDENTITY, about, continuous, from_matrix, inverse, multiply, rotate
from .body.anatomy import SIDES
from .body.physique import Physique, carrier
from .control.climber import Climber
from .model import TICK_S, Model

CALM_TICKS = 3.0  # contacts ring faster than this, and no frame rate could show it
FOREARM_TWIST, NECK_SHARE = 0.5, 0.45  # of the hand's twist, and of the head's turn


class Baked(NamedTuple):
    clip: Clip  # the skeleton's bones, and after them the left and right collars
    fingers: Mapping[str, Floats]  # by side: (samples, joints)


def resampled(positions: Floats, times_s: Floats) -> Floats:
    """From one row a tick, in the simulation's own time."""
    calm = blur(positions, CALM_TICKS)
    knots_s = TICK_S * np.arange(len(calm))
    return hermite.evaluate(knots_s, calm, np.gradient(calm, TICK_S, axis=0), times_s)


def bake(
    physique: Physique,
    climber: Climber,
    positions: Floats,
    times_s: Floats,
    start_m: Floats,
    heading_rad: float,
) -> Baked:
    """`positions` are at `times_s`, in the space of a climber who starts there."""
    rig, skeleton, model = physique.rig, physique.rig.skeleton, climber.model
    link_turns, origins_m = _links(physique, model, positions)
    turns = {bone: link_turns[carrier(rig, physique.links, bone).name] for bone in skeleton.names}
    if len(neck := rig.map.neck) > 1:
        chest, head = link_turns["chest"], link_turns["head"]
        turns[neck[0]] = unit(chest + NECK_SHARE * (head - chest))
    for side, roles in rig.map.arm_roles.items():
        # Skin that twists only at the wrist would wring thin there.
        along = SIDES[side] * physique.named[f"forearm.{side}"].frame[:, 2]
        twist_rad = FOREARM_TWIST * positions[:, model.joint(f"pronate.{side}").id]
        turns[roles["lower"]] = multiply(turns[roles["lower"]], about(along, twist_rad))

    own = {link.bone: link for link in physique.links}
    heads_m: dict[str, Floats] = {}
    for bone, parent in zip(skeleton.names, skeleton.parents, strict=True):
        if bone in own or parent <= 0:
            link = carrier(rig, physique.links, bone)
            reach_m = skeleton.head(bone) - link.origin_m / physique.scale
            heads_m[bone] = origins_m[link.name] + rotate(link_turns[link.name], reach_m)
        else:
            above = skeleton.names[parent]
            heads_m[bone] = heads_m[above] + rotate(
                turns[above], skeleton.head(bone) - skeleton.head(above)
            )

    travel_m = origins_m["pelvis"] - origins_m["pelvis"][0]
    collars = [f"collar.{side}" for side in SIDES]
    all_turns = np.stack([*turns.values(), *(link_turns[name] for name in collars)], axis=1)
    all_heads_m = np.stack([*heads_m.values(), *(origins_m[name] for name in collars)], axis=1)
    all_heads_m -= travel_m[:, None]
    all_turns[:, 0], all_heads_m[:, 0] = IDENTITY, skeleton.heads_m[0]
    travel_m = start_m + rotate(about(np.array([0, 0, 1.0]), heading_rad), travel_m)
    clip = Clip(times_s, travel_m, np.full(len(times_s), heading_rad), all_turns, all_heads_m, {})
    return Baked(clip, {hand.side: own.angles(positions) for hand, own in climber.fingers.items()})


def _links(
    physique: Physique, model: Model, positions: Floats
) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """Each link's turn from the rig's rest, and its origin at the rig's own size."""
    data = mujoco.MjData(model)
    turns, origins_m = (np.empty((len(positions), model.nbody, size)) for size in (4, 3))
    for sample, position in enumerate(positions):
        data.qpos[:] = position
        mujoco.mj_kinematics(model, data)
        turns[sample], origins_m[sample] = data.xquat, data.xpos / physique.scale
    bodies = {link: model.body(link.name).id for link in physique.links}
    return (
        {
            k.name: continuous(multiply(turns[:, b], inverse(from_matrix(k.frame))))
            for k, b in bodies.items()
        },
        {link.name: origins_m[:, body] for link, body in bodies.items()},
    )
