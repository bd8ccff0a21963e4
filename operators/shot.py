"""Save Shot."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from ..batch.shots.saving import save_shot
from ..errors import FootfallError
from ..progress import finish
from . import climb
from .base import Outcome, refuse
from .settings import settings_of, stored_keywords
from .tasks.run import shot_keywords


def _settings(armature: bpy.types.Object) -> dict[str, Any] | None:
    if asked := shot_keywords(armature) or climb.shot_keywords(armature):
        return asked
    return stored_keywords(armature) if settings_of(armature).version else None


class FOOTFALL_OT_save_shot(bpy.types.Operator):
    """Write a shot file and a copy of this scene, to render from the command line"""

    bl_idname = "footfall.save_shot"
    bl_label = "Save Shot"

    filepath: StringProperty(
        name="File Path", description="The .toml to write", subtype="FILE_PATH"
    )
    filter_glob: StringProperty(
        description="The files to list", default="*.toml", options={"HIDDEN"}
    )
    check_existing: BoolProperty(
        description="Warn before replacing a file", default=True, options={"HIDDEN"}
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if not self.filepath:
            self.filepath = str(Path(bpy.data.filepath or "shot").with_suffix(".toml"))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, _context: bpy.types.Context) -> bool:
        before = self.filepath
        if Path(before).name:
            self.filepath = bpy.path.ensure_ext(before, ".toml")
        return self.filepath != before

    def execute(self, context: bpy.types.Context) -> Outcome:
        self.check(context)
        path = Path(bpy.path.abspath(self.filepath)).absolute()
        try:
            if not path.name.lower().removesuffix(".toml") or path.suffix.lower() != ".toml":
                raise FootfallError("Give the shot a name.")
            kept = finish(save_shot(path, _settings))
        except FootfallError as error:
            return refuse(self, error)
        if kept:
            names = ", ".join(kept)
            self.report({"WARNING"}, f"Keys kept as they are, since the settings differ: {names}")
        self.report({"INFO"}, f'Saved. Render it with: footfall render "{path}"')
        return {"FINISHED"}
