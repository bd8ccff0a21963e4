"""Import Recording and Save Recording."""

from __future__ import annotations

from pathlib import Path

import bpy
from bpy.props import BoolProperty, StringProperty

from ...api.fingers import key_take, load_take
from ...batch.named import FINDERS
from ...progress import finish
from ...scene.whole_file import whole_file
from ...touch.recording import recording_text
from ..base import EditingOperator, Outcome
from ..cast import active_character
from ..passed import AS_TEXT
from ..settings import kind_of
from .run import adopt, last_recordings, panel_options, told


class BipedOperator(EditingOperator):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set("Two fingers walk a biped. Select one")
        return kind_of(active_character(context)) != "quadruped"


class RecordingOperator(BipedOperator):
    filepath: StringProperty(name="File Path", description="A recording", subtype="FILE_PATH")
    filter_glob: StringProperty(
        description="The files to list", default="*.json", options={"HIDDEN"}
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, _context: bpy.types.Context) -> None:
        """The file browser has no options to show."""


class FOOTFALL_OT_finger_walk(RecordingOperator):
    """Key the steps of a touch recording, with the Gait panel's guide, ground and style"""

    bl_idname = "footfall.finger_walk"
    bl_label = "Import Recording"
    bl_options = {"UNDO"}

    from_panel: BoolProperty(
        description="Take all but the steps from the panel", options={"HIDDEN", "SKIP_SAVE"}
    )
    path: StringProperty(name="Guide", description=AS_TEXT["path"][1], options={"SKIP_SAVE"})
    ground: StringProperty(name="Ground", description=AS_TEXT["ground"][1], options={"SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        self.from_panel = not (self.path or self.ground)
        return super().invoke(context, event)

    def run(self, armature: bpy.types.Object) -> None:
        named = {
            key: FINDERS[key](name) for key in ("path", "ground") if (name := getattr(self, key))
        }
        options = panel_options(armature) if self.from_panel else named
        result = finish(key_take(armature, load_take(self.filepath), **options))
        adopt(armature, result)
        self.report({"INFO"}, told(result))
        for warning in result.warnings:
            self.report({"WARNING"}, warning.message)


class FOOTFALL_OT_save_recording(RecordingOperator):
    """Write the touches of this character's last take, to key again later or on another rig"""

    bl_idname = "footfall.save_recording"
    bl_label = "Save Recording"

    check_existing: BoolProperty(
        description="Warn before replacing a file", default=True, options={"HIDDEN"}
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set("Perform a take first")
        return active_character(context).session_uid in last_recordings

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        self.filepath = self.filepath or str(Path(bpy.data.filepath or ".").parent / "take.json")
        return super().invoke(context, event)

    def check(self, _context: bpy.types.Context) -> bool:
        before = self.filepath
        if Path(before).name:
            self.filepath = bpy.path.ensure_ext(before, ".json")
        return self.filepath != before

    def run(self, armature: bpy.types.Object) -> None:
        self.check(bpy.context)
        with whole_file(Path(bpy.path.abspath(self.filepath))) as partial:
            partial.write_text(recording_text(last_recordings[armature.session_uid]), "utf-8")


CLASSES = (FOOTFALL_OT_finger_walk, FOOTFALL_OT_save_recording)
