"""Add IK Controls: try the controls and their keys on a copy, then give both to the rig."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import bpy

from ..errors import FootfallError, Notice
from ..progress import Work, finish, stage
from ..scene.actions import strips
from ..scene.armature import read_armature, require_armature
from ..scene.backstage import backstage
from ..scene.controls import levers
from ..scene.controls.building import SWITCH, build, dress
from ..scene.controls.layout import Layout, lay_out
from ..scene.controls.rehearsal import Rehearsal
from ..scene.controls.transfer import Transfer, move_keys
from ..scene.controls.wiring import Wiring, bone_of, is_transform
from ..scene.nla import (
    Player,
    assign,
    is_blended,
    is_layer,
    keyed_paths,
    playing_strips,
    require_assignable,
)
from ..scene.ownership import revise, stamped_hash
from ..scene.rig_maps import read_rig_map, store_rig_map, stored_rig_map

SUFFIX = " IK"
STRAY = 0.01  # how far a joint may end up from where it was without a warning, in hip heights

_Take = tuple[bpy.types.Action, str]  # and the identifier of its slot


@dataclass(frozen=True)
class ControlsResult:
    action: bpy.types.Action | None  # the active one afterwards
    warnings: tuple[Notice, ...]
    body: str  # the names of the new bones
    feet: Mapping[str, str]  # by leg


def add_ik_controls(armature: bpy.types.Object) -> ControlsResult:
    """Give a plain rig foot and body controls, with its actions moved onto them.

    See docs/control-rigs.md.
    """
    return finish(add_ik_controls_steps(armature))


def add_ik_controls_steps(armature: bpy.types.Object) -> Work[ControlsResult]:
    """`add_ik_controls`, yielding its progress. Nothing is written until after the last yield."""
    rig_map, mapped = read_rig_map(_require_editable(armature)), read_armature(armature)
    layout = lay_out(armature, mapped, rig_map)
    _require_plain(armature, layout)
    takes, warnings = _takes(armature, layout)
    transfers = {}
    with backstage() as stage_set:
        trial = Rehearsal(armature, mapped, layout, stage_set)
        pose = yield from stage(trial.present_pose(), 0, 0)
        for done, take in enumerate(takes):
            work = stage(trial.transfer(*take), done / len(takes), (done + 1) / len(takes))
            transfers[take], stray = yield from work
            if stray.gap_m > STRAY * mapped.rig.hip_height_m:
                message = (
                    f"On the controls, '{take[0].name}' has '{stray.bone}' up to "
                    f"{1000 * stray.gap_m:.0f} mm from where it was, because an IK leg cannot "
                    "stretch. The original action is kept."
                )
                warnings += (Notice("ik_changed", stray.frame, message),)

    # The file may have changed while this work was paused.
    _require_plain(_require_editable(armature), layout)
    if stored_rig_map(armature) is None:  # so that the new bones cannot change what is detected
        store_rig_map(armature, rig_map)
    build(armature, layout)
    dress(armature, layout)
    levers.put(armature.pose.bones, pose)
    for take, transfer in transfers.items():
        _deliver(armature, take, layout, transfer)
    armature.update_tag(refresh={"OBJECT", "DATA", "TIME"})
    feet = {name: leg.foot for name, leg in layout.legs.items()}
    return ControlsResult(armature.animation_data.action, warnings, layout.body, feet)


def _require_editable(armature: bpy.types.Object) -> bpy.types.Object:
    require_assignable(require_armature(armature))
    name, data = armature.name, armature.data
    if data.library or data.override_library or armature.override_library:
        raise FootfallError(
            f"The bones of '{name}' are linked from a library. "
            "Add the controls in the file that they come from."
        )
    if data.users - data.use_fake_user > 1:
        raise FootfallError(
            f"'{name}' shares its bones with another object. "
            "Use Object > Relations > Make Single User > Object & Data first."
        )
    return armature


def _require_plain(armature: bpy.types.Object, layout: Layout) -> None:
    wiring = Wiring(armature, live=False)
    for name in layout.followed:
        ties = (tie for tie in wiring.ties[name] if tie.targets or tie.outside)
        if any(ties) or name in wiring.solvers or name in wiring.driven:
            raise FootfallError(
                f"'{armature.name}' has controls already: a constraint or driver moves '{name}'. "
                "Generate Gait keys them as they are. To have Footfall's instead, remove those."
            )


def _players(armature: bpy.types.Object) -> list[Player]:
    animation = armature.animation_data
    found = (animation, *strips(animation.nla_tracks)) if animation else ()
    return [player for player in found if player.action and player.action_slot]


def _takes(armature: bpy.types.Object, layout: Layout) -> tuple[list[_Take], tuple[Notice, ...]]:
    """The actions to move, the active one first, and a warning for each layer that is left."""
    takes, layers = dict[_Take, None](), dict[str, None]()
    for player in _players(armature):
        if set(map(bone_of, filter(is_transform, keyed_paths(player)))) & layout.followed.keys():
            if _is_over_others(player):
                layers[player.action.name] = None
            else:
                takes[player.action, player.action_slot.identifier] = None
    texts = (
        f"The keys of the layer '{name}' on the legs and the pelvis no longer show. Key the "
        f"controls instead, or set {SWITCH} on '{layout.body}' to 0 and play the original actions."
        for name in layers
    )
    return list(takes), tuple(Notice("ik_layer", None, text) for text in texts)


def _is_over_others(player: Player) -> bool:
    """Whether its pose means something only with another action's."""
    animation = player.id_data.animation_data
    heard = [one for one in (*playing_strips(animation), animation) if one.action]
    if player not in heard:
        return is_blended(player)
    under = heard[: heard.index(player)]
    fades = getattr(player, "blend_type", None) == "REPLACE" and is_blended(player)
    return bool(under) and is_layer(player) and not fades


def _deliver(armature: bpy.types.Object, take: _Take, layout: Layout, transfer: Transfer) -> None:
    """A copy takes the action's place. That of a gait is a gait still, to regenerate or retake."""
    action, slot = take
    change = partial(move_keys, slot=slot, layout=layout, transfer=transfer)
    players = [p for p in _players(armature) if (p.action, p.action_slot.identifier) == take]
    if stamped_hash(action):
        copy = revise(armature, action, change, new_action=True)
    else:
        copy = action.copy()
        copy.name, copy.use_fake_user = action.name + SUFFIX, False
        change(copy)
    for player in players:
        if player.action != copy:
            assign(player, copy, copy.slots[slot])
