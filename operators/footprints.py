"""Show, hide, pin and release footprints, and keep them true while the scene is edited."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.props import BoolProperty

from ..errors import FootfallError
from ..scene import footprints
from ..scene.footprints_format import FRAME_KEY, read_footprint
from ..scene.footprints_look import dress
from ..scene.ownership import gait_player
from ..scene.record import read_extent
from .base import ArmatureOperator
from .cast import active_character
from .handlers import Handlers, pending_edits, schedule
from .layout import LEG_NAMES, split_column
from .stepless import require_footsteps

WAIT_S = 0.1


def _selected(context: bpy.types.Context, *, pinned: bool) -> list[bpy.types.Object]:
    found = map(read_footprint, context.view_layer.objects.selected)
    return [footprint.obj for footprint in found if footprint and footprint.pinned == pinned]


def _counted(count: int) -> str:
    return f"{count:,} footprint{'' if count == 1 else 's'}"


class FootprintOperator(ArmatureOperator):
    bl_options = {"REGISTER", "UNDO"}


class FOOTFALL_OT_show_footprints(FootprintOperator):
    """Lay a footprint on each step. Move, turn or retime one, and the gait will tread on it"""

    bl_idname = "footfall.show_footprints"
    bl_label = "Show Footprints"

    def run(self, armature: bpy.types.Object) -> None:
        require_footsteps(armature)
        shown, total = footprints.show_footprints(armature)
        if shown < total:
            self.report({"INFO"}, f"Showing {shown} of {_counted(total)}, around the current frame")


class FOOTFALL_OT_hide_footprints(FootprintOperator):
    """Remove the footprints that are not pinned"""

    bl_idname = "footfall.hide_footprints"
    bl_label = "Hide Footprints"

    def run(self, armature: bpy.types.Object) -> None:
        footprints.hide_footprints(armature)
        _keep_active(armature)


class FOOTFALL_OT_pin_footprints(FootprintOperator):
    """Keep the selected footprints where they lie, whatever else changes"""

    bl_idname = "footfall.pin_footprints"
    bl_label = "Pin Footprints"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set("Select footprints that are not pinned")
        return bool(_selected(context, pinned=False))

    def run(self, armature: bpy.types.Object) -> None:
        count = footprints.pin_footprints(_selected(bpy.context, pinned=False))
        self.report({"INFO"}, f"Pinned {_counted(count)}")


class FOOTFALL_OT_release_footprints(FootprintOperator):
    """Hand pinned footprints back to the gait"""

    bl_idname = "footfall.release_footprints"
    bl_label = "Release Footprints"

    all: BoolProperty(
        name="All",
        description="Release all of the character's pins, selected or not",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        which = "all the pinned" if properties.all else "the selected"
        return f"Let the gait place {which} footprints again, the next time that it is generated"

    def run(self, armature: bpy.types.Object) -> None:
        pins = footprints.pinned(armature) if self.all else _selected(bpy.context, pinned=True)
        if not pins:
            raise FootfallError(
                f"'{armature.name}' has no pinned footprints."
                if self.all
                else "No pinned footprint is selected. Select some, or release them all."
            )
        self.report({"INFO"}, f"Released {_counted(footprints.release_footprints(pins))}")
        _keep_active(armature)


def _keep_active(armature: bpy.types.Object) -> None:
    """The sidebar would go blank with the active footprint gone."""
    objects = bpy.context.view_layer.objects
    if objects.active is None and armature in objects.values():
        objects.active = armature


OPERATORS = (
    FOOTFALL_OT_show_footprints,
    FOOTFALL_OT_hide_footprints,
    FOOTFALL_OT_pin_footprints,
    FOOTFALL_OT_release_footprints,
)


def draw_footprints(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    armature = active_character(context)
    if armature is None:
        return
    shown, pins = footprints.footprints_shown(armature), footprints.pinned(armature)
    if shown:
        layout.operator("footfall.hide_footprints", icon="HIDE_ON")
    else:
        layout.operator("footfall.show_footprints", icon="HIDE_OFF")
    if not (shown or pins):
        return

    if footprint := read_footprint(context.active_object):
        box = layout.box()
        state = "retimed" if footprint.wanted_frame is not None else "pinned"
        box.label(
            text=f"{LEG_NAMES.get(footprint.leg)} Foot" + f", {state}" * footprint.pinned,
            icon="PINNED" if footprint.pinned else "UNPINNED",
        )
        if FRAME_KEY in footprint.obj:
            split_column(box).prop(footprint.obj, f'["{FRAME_KEY}"]', text="Lands On")
    elif not pins:
        layout.label(text="Move or turn one to pin it", icon="INFO")

    column = layout.column(align=True)
    row = column.row(align=True)
    row.operator("footfall.pin_footprints", text="Pin", icon="PINNED")
    release = row.row(align=True)
    release.enabled = bool(_selected(context, pinned=True))
    release.operator("footfall.release_footprints", text="Release", icon="UNPINNED")
    if pins:
        column.operator("footfall.release_footprints", text=f"Release All ({len(pins)})").all = True
    if caveat := _caveat(armature):
        layout.label(text=caveat, icon="INFO")


def _caveat(armature: bpy.types.Object) -> str | None:
    player = gait_player(armature)
    try:
        extent = player and read_extent(player.action)
    except FootfallError:
        extent = None
    if not (player and extent):
        return "Generate to see the steps"
    if player.action.use_cyclic:
        return "A loop ignores pins"
    return "In place: shown as if travelling" if extent.in_place else None


# Objects that Blender has reported, by `session_uid`, and what each character was last seen as.
_changed: set[int] = set()
_seen: dict[int, tuple[object, ...]] = {}


def _on_update(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if depsgraph.mode == "VIEWPORT" and scene == bpy.context.scene and footprints.any_footprints():
        changed = (update.id.original for update in depsgraph.updates)
        _changed.update(data.session_uid for data in changed if isinstance(data, bpy.types.Object))
        schedule(catch_up)


def _on_frame(scene: bpy.types.Scene, *_arguments: Any) -> None:
    if (depsgraph := pending_edits(scene)) and depsgraph.id_type_updated("OBJECT"):
        _on_update(scene, depsgraph)


def catch_up() -> float | None:
    """Make moved footprints look pinned, and the rest follow a character that was moved, given
    another action or deleted. It adds no undo step, and waits for the end of a render."""
    if bpy.app.is_job_running("RENDER"):
        return WAIT_S
    changed = [obj for obj in bpy.context.scene.objects if obj.session_uid in _changed]
    _changed.clear()
    for footprint in filter(None, map(read_footprint, changed)):
        if footprint.obj.is_editable and footprint.obj.mode == "OBJECT":
            dress(footprint.obj, pinned=footprint.pinned)
    armatures = [obj for obj in changed if obj.type == "ARMATURE" and obj.mode != "EDIT"]
    if footprints.is_dragging():
        _changed.update(armature.session_uid for armature in armatures)
        return WAIT_S if armatures else None
    for armature in filter(footprints.footprints_shown, armatures):
        player = gait_player(armature)
        state = armature.matrix_world.copy(), player and player.action.session_uid
        if _seen.get(armature.session_uid) != state:
            _seen[armature.session_uid] = state
            footprints.follow_action(armature)
    footprints.remove_orphans()
    return None


def _forget(*_arguments: Any) -> None:
    _seen.clear()


_HANDLERS = Handlers(
    catch_up,
    depsgraph_update_post=_on_update,
    frame_change_pre=_on_frame,
    undo_post=_forget,
    redo_post=_forget,
    load_post=_forget,
)


def register() -> None:
    _HANDLERS.attach()


def unregister() -> None:
    _HANDLERS.detach()
    _changed.clear()
    _forget()
