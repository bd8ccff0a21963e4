"""Read an armature's hands, and turn finger angles into channels. Nothing is written."""

from __future__ import annotations

from dataclasses import replace

import bpy
import numpy as np

from ..rigs.arrays import Floats
from ..rigs.hand_finding import find_hand
from ..rigs.hands import Hand, finger_turns
from ..rigs.relaxing import relaxed
from ..rigs.rotations import inverse, multiply
from ..rigs.survey import Survey, Weights
from .actions import Channel
from .armature import MappedArmature
from .binding import bone_channels, rest_turns
from .guards import is_constrained
from .survey import read_survey, read_weights

MOST_WEIGHED = 16_000
SAME_PLACE = 0.02  # of a bone's length


def read_hands(armature: bpy.types.Object, mapped: MappedArmature) -> dict[str, Hand]:
    """By side."""
    rig = mapped.rig
    if not rig.map.arm_roles:
        return {}
    survey = read_survey(armature, np.empty((0, 3))).transformed(mapped.from_world)
    weights = read_weights(armature, MOST_WEIGHED).transformed(mapped.from_world)
    no_jaw = Weights.none(len(survey.names))
    eased = {} if rig.map.built_in else relaxed(survey, rig.map, lambda: no_jaw)
    eased = {name: turn for name, turn in eased.items() if _lever(armature, name) == name}
    survey, hands = _with_links(survey), dict[str, Hand]()
    for side, roles in rig.map.arm_roles.items():
        wrist_m, to_stance = rig.skeleton.head(roles["hand"]), np.eye(4)
        head_m = wrist_m + mapped.seats[roles["hand"]].offset_m
        to_stance[:3, 3] = head_m - survey.head(roles["hand"])
        bones, skin = survey.transformed(to_stance), weights.transformed(to_stance)
        hands[side] = find_hand(bones, skin, side, roles, eased, wrist_m)
    return hands


def finger_channels(
    armature: bpy.types.Object, mapped: MappedArmature, hand: Hand, angles: Floats
) -> list[Channel]:
    """From (samples, joints). Where a finger has controls, they are keyed in its place."""
    channels: list[Channel] = []
    for name, turn in finger_turns(hand, angles).items():
        bone = armature.pose.bones[_lever(armature, name)]
        rest = rest_turns([bone.bone], mapped)[0]
        own = multiply(inverse(rest), turn, rest)
        channels += bone_channels(bone, np.zeros((len(angles), 3)), own)
    return channels


def _with_links(survey: Survey) -> Survey:
    """A bone that carries skin only through its children counts as deforming."""
    deforms = survey.deforms.copy()
    for bone in np.flatnonzero(survey.deforms):
        for above in survey.ancestors(int(bone)):
            if deforms[above]:
                break
            deforms[above] = True
    return replace(survey, deforms=deforms)


def _lever(armature: bpy.types.Object, name: str) -> str:
    """The free bone that lies on this one and that its constraints lead to, or else itself."""
    bones = armature.pose.bones
    own, found = bones[name].bone, [name]
    for candidate in found:
        bone = bones[candidate]
        gaps = bone.bone.head_local - own.head_local, bone.bone.tail_local - own.tail_local
        if max(gap.length for gap in gaps) > SAME_PLACE * own.length:
            continue
        if not is_constrained(bone):
            return candidate
        ties = (tie for tie in bone.constraints if getattr(tie, "target", None) == armature)
        leads = [*(tie.subtarget for tie in ties), bone.parent.name if bone.parent else ""]
        found += [lead for lead in leads if lead in bones and lead not in found]
    return name
