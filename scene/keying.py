"""Which channels of an armature carry a clip: its own bones', or its controls'."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import bpy
import numpy as np

from ..errors import Notice, listed
from ..progress import Work
from ..rigs.clip import Clip
from ..rigs.rotations import angle_rad
from .actions import Channel, fcurves, label
from .armature import MappedArmature
from .binding import plain_channels
from .controls.motions import moved, turn_of
from .controls.puppet import puppet
from .controls.steering import Steered, steer
from .controls.wiring import Wiring, bone_of, is_transform
from .guards import is_constrained
from .key_table import key_points
from .nla import is_layer, keyed_paths, playing_strips

# How far a foot may be from its place, in hip heights, and from its angle, without a warning.
MISS, MISS_RAD = 0.01, np.radians(5)
MOST_NAMED = 6


class Keying(NamedTuple):
    channels: list[Channel]
    warnings: tuple[Notice, ...]


def channels_for(armature: bpy.types.Object, mapped: MappedArmature, clip: Clip) -> Work[Keying]:
    """Nothing is written. On a control rig, Blender poses a temporary copy a few times over."""
    if not has_controls(armature, mapped.seats):
        bones = armature.pose.bones
        held = [name for name in mapped.seats if is_constrained(bones[name])]
        texts = list(_outside(Wiring(armature, live=True), held)) if held else []
        if held and not texts:
            texts = [f"has constraints on {_listed(held)}, which may move its feet"]
        return Keying(plain_channels(armature, mapped, clip), _notices(armature, texts))
    paths = _played_paths(armature)
    with puppet(armature) as copy:
        keyed = {bone_of(path) for path in paths if is_transform(path)}
        steered = yield from steer(armature, copy, mapped, clip, keyed)
    texts = [
        *_outside(copy.wiring, steered.involved),
        *_keyed_switches(armature, set(steered.involved)),
        *_misses(armature, mapped, steered),
    ]
    return Keying(steered.channels, _notices(armature, texts))


def has_controls(armature: bpy.types.Object, bones: Iterable[str]) -> bool:
    """Whether a constraint ties any of these bones, or what carries them, to another bone."""
    if not any(bone.constraints for bone in armature.pose.bones):
        return False
    wiring = Wiring(armature, live=False)
    return any(tie.targets for name in wiring.upstream(bones) for tie in wiring.ties[name])


def _played_paths(armature: bpy.types.Object) -> set[str]:
    animation = armature.animation_data
    players = (animation, *playing_strips(animation)) if animation else ()
    return {path for player in players if player.action for path in keyed_paths(player)}


def _outside(wiring: Wiring, bones: Iterable[str]) -> Iterator[str]:
    ties = {name: tie for name in bones for tie in wiring.ties[name] if tie.outside}
    if ties:
        objects = _listed(dict.fromkeys(f"'{tie.outside}'" for tie in ties.values()))
        yield (
            f"has constraints on {_listed(ties)} that follow {objects}. Footfall keys only the "
            "rig's own bones: make the targets bones of it, or turn those constraints off"
        )


def _keyed_switches(armature: bpy.types.Object, bones: set[str]) -> Iterator[str]:
    """The controls are keyed for the switches as they now are, which the NLA may change."""
    animation = armature.animation_data
    if animation is None:
        return
    drivers = (curve for curve in animation.drivers if ".constraints[" in curve.data_path)
    variables = (v for c in drivers if bone_of(c.data_path) in bones for v in c.driver.variables)
    switches = {target.data_path for variable in variables for target in variable.targets}
    players = [*playing_strips(animation), *([animation] if is_layer(animation) else ())]
    for player in (player for player in players if player.action):
        for curve in fcurves(player.action, player.action_slot):
            path = curve.data_path
            is_switch = path in switches or (path.endswith(".influence") and bone_of(path) in bones)
            if is_switch and len(set(key_points(curve)[:, 1])) > 1:
                yield (
                    f"has its switch {label(curve).removesuffix('[0]')} keyed by "
                    f"'{player.action.name}'. The gait is keyed for the value on this frame "
                    "alone: mute those keys, or snap the limb where they change"
                )
                return


def _misses(armature: bpy.types.Object, mapped: MappedArmature, steered: Steered) -> Iterator[str]:
    missed, worst_m = [], 0.0
    for roles in mapped.rig.map.leg_roles.values():
        if (foot := roles["foot"]) in steered.reached:
            wanted, reached = steered.wanted[foot], steered.reached[foot]
            head = np.array(armature.data.bones[foot].head_local)
            gaps = np.linalg.norm(moved(wanted, head) - moved(reached, head), axis=1)
            gap_m = float(gaps.max()) * mapped.unit_m
            tilt = angle_rad(turn_of(wanted), turn_of(reached)).max()
            if gap_m > MISS * mapped.rig.hip_height_m or tilt > MISS_RAD:
                missed.append(foot)
                worst_m = max(worst_m, gap_m)
    if missed:
        yield (
            f"has constraints that hold {_listed(missed)} off the gait's pose, by up to "
            f"{worst_m:.3f} m. Loosen any limits on those legs and their controls, or turn the "
            "constraints off"
        )


def _listed(names: Iterable[str]) -> str:
    return listed(names, MOST_NAMED)


def _notices(armature: bpy.types.Object, texts: Iterable[str]) -> tuple[Notice, ...]:
    return tuple(Notice("constraints", None, f"'{armature.name}' {text}.") for text in texts)
