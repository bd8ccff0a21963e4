"""Find the keys of a rig's controls that put its deforming bones through a clip.

Each pass treats every sample alike and on its own, so the keys are as smooth as the clip, and a
loop closes, however few passes are made.
"""

from __future__ import annotations

from typing import NamedTuple

import bpy
import numpy as np

from ...progress import Work, stage
from ...rigs.arrays import Floats, unit
from ...rigs.clip import Clip
from ...rigs.rotations import X, Y, Z, about, inverse, multiply
from ..actions import Channel
from ..armature import MappedArmature
from ..binding import plain_channels, pose_matrices, resting_channels, seated
from ..character import own_fingers
from . import levers, rigify
from .board import Board
from .goals import TRAVEL, Goals, Limb, carry_the_rest, find_limbs, follow_bones, hold_limb
from .legs import refitted
from .motions import Motions, moved, rigid, turn_of, twist_rad
from .puppet import Puppet

MOST_PASSES = 5
# A pass that moves no control further than this, in hip heights or radians, is the last.
SETTLED = 2e-4, 2e-3
AT_REST = 1e-6
ARROW_SIZES = 0.9, 1.2


class Steered(NamedTuple):
    channels: list[Channel]
    wanted: Motions
    reached: Motions  # both by deforming bone
    involved: list[str]  # every bone that has a part in moving those


def steer(
    armature: bpy.types.Object, puppet: Puppet, mapped: MappedArmature, clip: Clip, keyed: set[str]
) -> Work[Steered]:
    """`keyed` are bones that other actions move. They are held at rest, as are any left posed."""
    board, wanted = Board(armature, puppet.wiring), _motions(armature, mapped, clip)
    joints = [name for name in mapped.rig.skeleton.names if name in mapped.seats]
    bones = joints if board.is_rigify else list(dict.fromkeys([*joints, *mapped.seats]))
    skin = [bone.name for bone in armature.data.bones if bone.use_deform]
    own = board.is_rigify or mapped.rig.map.built_in  # whose faces and props are the animator's
    involved = board.wiring.upstream(bones if own else bones + skin)
    goals = _goals(board, mapped, bones, involved)
    spare = [name for name in involved if _is_spare(goals, name, keyed)]
    puppet.keep_only(involved)
    puppet.relax([*goals.controls, *spare])

    panel, samples = levers.Levers(goals), len(clip.times_s)
    tops = [limb.solver.chain[0] for limb in goals.arrows.values()]
    watched = list(dict.fromkeys([*panel.watched, *joints, *tops]))
    seen = yield from stage(puppet.watch(watched, np.zeros(1)), 0, 0)
    settings = panel.pull(wanted, seen, dict.fromkeys(panel.names, levers.at_rest(samples)), {})
    near = SETTLED[0] * mapped.rig.hip_height_m / mapped.unit_m, SETTLED[1]
    for done in range(MOST_PASSES if settings else 0):
        work = puppet.pose(levers.channels(board.bones, settings), watched)
        seen = yield from stage(work, 1 - 0.6**done, 1 - 0.6 ** (done + 1))
        fitted = wanted | _fitted_legs(goals, mapped, wanted, seen)
        arrows = {
            name: _arrow(board, limb, settings[name], fitted, seen)
            for name, limb in goals.arrows.items()
        }
        before, settings = settings, panel.pull(fitted, seen, settings, arrows)
        if np.less(levers.change(before, settings), near).all():
            break
    settings |= dict.fromkeys(spare, levers.at_rest(samples))
    channels = {one.data_path: one for one in levers.channels(board.bones, settings)}
    taken = {*goals.controls, *mapped.seats}
    if own:
        fingers = [name for name in own_fingers(armature) if name not in taken]
        channels |= {one.data_path: one for one in resting_channels(armature, fingers, samples)}
    else:  # fingers and the like are posed as they would be with no controls
        free = {name for name in skin if _shows(board, name)} - taken
        plain = plain_channels(armature, mapped, clip)
        channels |= {one.data_path: one for one in plain if one.group in free}
    reached = {name: seen[name] for name in joints}
    return Steered(list(channels.values()), wanted, reached, involved)


def _motions(armature: bpy.types.Object, mapped: MappedArmature, clip: Clip) -> Motions:
    bones = armature.data.bones
    motions = {
        name: matrices @ np.linalg.inv(bones[name].matrix_local)
        for name, matrices in pose_matrices(armature, mapped, seated(mapped, clip)).items()
    }
    travel = rigid(about(Z, clip.heading_rad), np.zeros(3), clip.travel_m)
    return motions | {TRAVEL: np.linalg.inv(mapped.from_armature) @ travel @ mapped.from_armature}


def _goals(board: Board, mapped: MappedArmature, bones: list[str], involved: list[str]) -> Goals:
    goals, rig_map, sliding = Goals(board), mapped.rig.map, bones
    if board.is_rigify:
        rigify.hold_trunk(goals, rig_map)
        # Its other controls can be moved too, but that would pull the joints apart.
        girdles = (roles.get("girdle", "") for roles in rig_map.leg_roles.values())
        sliding = [name for name in girdles if name.removeprefix("DEF-") in board.bones]
        sliding += [name for name in (rig_map.root,) if name in bones]
        if not goals.places:
            sliding.append(rig_map.spine[0])
    for limb in find_limbs(board, rig_map, bones):
        if board.is_rigify:
            rigify.hold_limb(goals, limb)
        hold_limb(goals, limb)
    follow_bones(goals, bones, sliding)
    carry_the_rest(goals, bones, involved)
    return goals


def _is_spare(goals: Goals, name: str, keyed: set[str]) -> bool:
    if name in goals.controls or not _shows(goals.board, name):
        return False
    basis = np.array(goals.board.bones[name].matrix_basis)
    return name in keyed or np.abs(basis - np.eye(4)).max() > AT_REST


def _shows(board: Board, name: str) -> bool:
    """Whether it is a control whose own keys would have any effect."""
    kinds = ("ROTATION", "LOCATION")
    return board.is_control(name) and any(board.wiring.copied(name, kind)[1] for kind in kinds)


def _fitted_legs(goals: Goals, mapped: MappedArmature, wanted: Motions, seen: Motions) -> Motions:
    board, rig_map, fitted = goals.board, mapped.rig.map, Motions()
    across = unit(np.linalg.inv(mapped.from_armature[:3, :3]) @ X)
    for leg, roles in rig_map.leg_roles.items():
        upper, bones = roles["upper"], rig_map.legs[leg]
        bones = bones[bones.index(upper) : bones.index(roles["foot"]) + 1]
        socket = next(board.sources(board.skeleton_bone(upper), "LOCATION"), "")
        is_placed = socket in goals.places and board.meet(socket, upper)
        if set(bones) <= set(seen) and not is_placed:
            fitted |= refitted(board, wanted, bones, moved(seen[upper], board.head(upper)), across)
    return fitted


def _arrow(
    board: Board, limb: Limb, old: levers.Setting, wanted: Motions, seen: Motions
) -> levers.Setting:
    """Blender's IK shortens a limb that may stretch as it folds. The size makes up for that."""
    top = limb.solver.chain[0]
    stretch = np.linalg.norm(seen[top][:, :3, :3] @ board.rest(top)[:3, 1], axis=-1)
    spin = np.zeros(1) if limb.solver.pole else _swivel_rad(board, limb, wanted, seen)
    size = (old.size / stretch.clip(1e-3)).clip(*ARROW_SIZES)
    return levers.Setting(old.location, multiply(old.turn, about(Y, spin)), size)


def _swivel_rad(board: Board, limb: Limb, wanted: Motions, seen: Motions) -> Floats:
    """How far the limb must still spin about the line from its top to its target."""
    chain, first, last = limb.solver.chain, limb.links[0], limb.links[-1]
    line = moved(wanted[last], board.tail(chain[-1])) - moved(wanted[first], board.head(chain[0]))
    left = multiply(turn_of(wanted[first]), inverse(turn_of(seen[chain[0]])))
    return twist_rad(left, unit(line))
