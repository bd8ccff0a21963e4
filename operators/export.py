"""Export Clip and Export Gait Set. Their options are in the file browser."""

from __future__ import annotations

import os
from collections.abc import Generator
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, IntVectorProperty, StringProperty

from ..api import gait_set
from ..api.export import ExportResult, export_clip_steps
from ..cpg.gaits import GAIT_NUMBERS, gait_names
from ..scene.export.engines import ANY, ENGINES, SUFFIXES
from ..scene.export.timing import MOST_SAMPLES_A_FRAME, animated_frames, clip_name
from .base import Outcome, SteppedOperator
from .properties import GAIT_HELP, as_typed
from .settings import kind_of, settings_of

ENGINE_ITEMS = (
    ("any", "Any", "As it stands in the scene, in metres with Y up"),
    ("godot", "Godot", "From the origin, with loops marked to repeat; best as glTF"),
    ("unity", "Unity", "From the origin, with no scale or turn on any object; best as FBX"),
    ("unreal", "Unreal", "From the origin, in centimetres with Z up; best as FBX"),
)
FORMAT_ITEMS = (
    ("glb", "glTF Binary (.glb)", "The skeleton, meshes, materials and motion"),
    ("gltf", "glTF Text (.gltf)", "The same as one larger, readable file"),
    ("fbx", "FBX (.fbx)", "The skeleton, meshes, materials and motion"),
    ("bvh", "BVH (.bvh)", "The skeleton and the motion alone"),
)
GAIT_ITEMS = tuple(
    (name, name.replace("_", " ").title(), GAIT_HELP[name], 1 << number)
    for name, number in GAIT_NUMBERS.items()
    if name != "auto"
)


def _take_engines_format(options: Any, _context: bpy.types.Context) -> None:
    if options.engine in ENGINES:
        options.file_format = ENGINES[options.engine].suffix[1:]


class ExportOperator(SteppedOperator):
    progress_label = "Exporting"
    suffixes: tuple[str, ...] = SUFFIXES
    _browsed = False

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        self._browsed = not self.properties.is_property_set("filepath")
        if not self._browsed:
            return super().invoke(context, event)
        name = bpy.path.clean_name(self.default_name(self.subject(context)))
        self.filepath = str(Path(bpy.data.filepath).with_name(name) if bpy.data.filepath else name)
        self.check(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, _context: bpy.types.Context) -> bool:
        """Keep the Format menu and the name in step, following whichever was changed."""
        stem, suffix = os.path.splitext(before := self.filepath)  # noqa: PTH122
        known = suffix.lower() in self.suffixes
        chosen: str = self.properties.file_format
        if known and chosen == getattr(self, "_format", chosen):
            chosen = self.properties.file_format = suffix.lower()[1:]
        elif Path(before).name:
            self.filepath = f"{stem if known else before}.{chosen}"
        self._format = chosen
        return self.filepath != before

    def execute(self, context: bpy.types.Context) -> Outcome:
        if not self._browsed:
            return super().execute(context)
        # The file browser's operator cannot go modal, so a second one shows the progress.
        self.check(context)
        names = (rna.identifier for rna in self.properties.bl_rna.properties)
        given = {n: getattr(self, n) for n in names if n != "rna_type" and self._is_set(n)}
        run = getattr(bpy.ops.footfall, self.bl_idname.removeprefix("FOOTFALL_OT_"))
        try:
            run("INVOKE_DEFAULT", **given)
        except RuntimeError as error:
            self.report({"ERROR"}, str(error).removeprefix("Error: ").strip())
            return {"CANCELLED"}
        return {"FINISHED"}

    def cancel(self, context: bpy.types.Context) -> None:
        if not self._browsed:  # leaving the file browser has no work to stop
            super().cancel(context)

    def _advance(self, context: bpy.types.Context, seconds: float) -> Outcome:
        # That second one goes modal at once, since Blender drops what it reports before then.
        return super()._advance(context, seconds if self._timer else -1)

    def _is_set(self, name: str) -> bool:
        return self.properties.is_property_set(name)

    def default_name(self, armature: bpy.types.Object) -> str:
        return armature.name

    def keywords(self) -> dict[str, Any]:
        return {
            "engine": self.engine if self.engine in ENGINES else None,
            "in_place": self.in_place,
            "samples_per_frame": self.samples_per_frame or None,
        }

    def conclude(self, result: ExportResult) -> None:
        clips = f"{len(result.clips)} clips" if len(result.clips) > 1 else f"'{result.clips[0]}'"
        self.report({"INFO"}, f"Exported {clips} to {result.files[0]}")
        for warning in result.warnings:
            self.report({"WARNING"}, warning.message)

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        for name in ("engine", "file_format", "in_place", "samples_per_frame"):
            self.layout.prop(self, name)


def _shared_properties(suffixes: tuple[str, ...]) -> dict[str, Any]:
    hidden = {"HIDDEN", "SKIP_SAVE"}
    return {
        "filepath": StringProperty(
            name="File",
            description=f"Where to write, ending in one of: {' '.join(suffixes)}",
            subtype="FILE_PATH",
            options={"SKIP_SAVE"},
        ),
        "filter_glob": StringProperty(
            description="The files that the browser shows",
            default=";".join(f"*{suffix}" for suffix in suffixes),
            options=hidden,
        ),
        "check_existing": BoolProperty(
            description="Warn before a file is replaced", default=True, options=hidden
        ),
        "engine": EnumProperty(
            name="Engine",
            description="The game engine that will read the file",
            items=ENGINE_ITEMS,
            update=_take_engines_format,
        ),
        "file_format": EnumProperty(
            name="Format",
            description="The suffix that the file browser gives the name",
            items=[item for item in FORMAT_ITEMS if f".{item[0]}" in suffixes],
            default=ANY.suffix[1:],
        ),
        "in_place": BoolProperty(
            name="In Place", description="Leave out the root's travel over the ground and its turns"
        ),
        "samples_per_frame": IntProperty(
            name="Samples",
            description="How many in a frame, where more keep fast feet planted; 0 chooses",
            min=0,
            max=MOST_SAMPLES_A_FRAME,
        ),
    }


class FOOTFALL_OT_export_clip(ExportOperator):
    """Write the character's motion as glTF, FBX or BVH, on a skeleton of its deforming bones"""

    bl_idname = "footfall.export_clip"
    bl_label = "Export Clip"

    frames: IntVectorProperty(
        name="Frames",
        description="First and last frame; the animation's range if not given",
        size=2,
        options={"SKIP_SAVE"},
    )
    clip_name: StringProperty(
        name="Name",
        description="What the clip is called in the file; empty for the action's name",
        options={"SKIP_SAVE"},
    )

    def default_name(self, armature: bpy.types.Object) -> str:
        return clip_name(armature)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if not self._is_set("frames"):
            self.frames = animated_frames(self.subject(context))
        return super().invoke(context, event)

    def work(self, armature: bpy.types.Object) -> Generator[float, None, None]:
        frames = tuple(self.frames) if self._is_set("frames") else None
        work = export_clip_steps(
            armature, self.filepath, frames=frames, name=self.clip_name or None, **self.keywords()
        )
        self.conclude((yield from work))

    def draw(self, context: bpy.types.Context) -> None:
        super().draw(context)
        self.layout.prop(self, "frames")
        self.layout.prop(self, "clip_name")


class FOOTFALL_OT_export_gait_set(ExportOperator):
    """Write idle, each gait's loop, starts, stops, turns, backing and a jump in one file"""

    bl_idname = "footfall.export_gait_set"
    bl_label = "Export Gait Set"
    suffixes = gait_set.SUFFIXES

    gaits: EnumProperty(
        name="Gaits",
        description="The gaits of the set; with none chosen, all that the character has",
        items=GAIT_ITEMS,
        options={"ENUM_FLAG", "SKIP_SAVE"},
    )
    use_style: BoolProperty(
        name="Panel's Style",
        description="Move with the Style settings of the sidebar, instead of the natural ones",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if not (self._is_set("filepath") or self._is_set("use_style")):
            self.use_style = True
        self._kind = kind_of(self.subject(context))
        return super().invoke(context, event)

    def work(self, armature: bpy.types.Object) -> Generator[float, None, None]:
        gaits = [name for name in GAIT_NUMBERS if name in self.gaits] or None
        controls = None
        if self.use_style:
            values = {key: getattr(settings_of(armature), key) for key in gait_set.CONTROLS}
            controls = {k: as_typed(v) if type(v) is float else v for k, v in values.items()}
        work = gait_set.export_gait_set_steps(
            armature, self.filepath, gaits=gaits, controls=controls, **self.keywords()
        )
        self.conclude((yield from work))

    def draw(self, context: bpy.types.Context) -> None:
        super().draw(context)
        self.layout.prop(self, "use_style")
        column = self.layout.column(align=True)
        column.use_property_split = False
        column.label(text="Gaits" if self.gaits else "Gaits: All")
        for name in gait_names(getattr(self, "_kind", None) or "quadruped")[1:]:
            column.prop_enum(self, "gaits", name)


CLASSES = (FOOTFALL_OT_export_clip, FOOTFALL_OT_export_gait_set)
for _operator in CLASSES:
    _operator.__annotations__ |= _shared_properties(_operator.suffixes)
