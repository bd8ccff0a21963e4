"""The panel's settings, stored on each armature object as `footfall`."""

from __future__ import annotations

import json
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import IntProperty, PointerProperty, StringProperty

from .. import api
from ..api.gait import GaitResult
from ..cpg.gaits import touchdowns
from ..errors import FootfallError
from ..rigs.rig_map import LEGS
from .properties import gait_items, gait_properties

VERSION = 1
OVERRIDABLE = {"LIBRARY_OVERRIDABLE"}


def kind_of(armature: bpy.types.Object | None) -> str | None:
    """The rig's kind, or None for anything that Footfall cannot animate."""
    try:
        return api.map_rig(armature).kind
    except FootfallError:
        return None


def settings_of(armature: bpy.types.Object) -> Any:
    _prepare_override(armature)
    settings = armature.footfall
    if settings.version > VERSION:
        raise FootfallError(
            f"A newer Footfall saved the settings of '{armature.name}'. Update Footfall."
        )
    return settings


def _prepare_override(obj: bpy.types.Object) -> None:
    """Blender saves an override's settings as differences from the linked object's, and loses
    them if that has none. Reading them there makes them, for as long as the file is open."""
    if obj.type == "ARMATURE" and obj.override_library and obj.override_library.reference:
        obj.override_library.reference.path_resolve("footfall")


@persistent
def _prepare_overrides(*_arguments: Any) -> None:
    for obj in bpy.data.objects:
        _prepare_override(obj)


def remember(settings: Any, result: GaitResult) -> None:
    """Keep what the panel says of the last result. It is in the file, so it follows undo."""
    settings.version = VERSION
    settings.last_result = json.dumps(
        {
            "action": result.action.name,
            "gait": result.gait,
            "stride_m": result.stride_m,
            "stride_s": result.stride_s,
            "warnings": [warning.message for warning in result.warnings],
        }
    )


def last_result(armature: bpy.types.Object) -> dict[str, Any]:
    """What `remember` kept, or nothing once the armature plays another action."""
    result: dict[str, Any] = json.loads(settings_of(armature).last_result or "{}")
    action = armature.animation_data and armature.animation_data.action
    return result if action and action.name == result.get("action") else {}


def _gaits(settings: Any, _context: bpy.types.Context) -> Any:
    return gait_items(kind_of(settings.id_data))


def _stamp(settings: Any, _context: bpy.types.Context) -> None:
    _prepare_override(settings.id_data)
    # A property is saved only once it is set, so a default would not record the version.
    settings.version = max(settings.version, VERSION)


def _start_from_the_gait(settings: Any, context: bpy.types.Context) -> None:
    """Custom phase offsets begin as the gait's own, not as four zeros."""
    _stamp(settings, context)
    kind = kind_of(settings.id_data)
    if not settings.use_phase_offsets or not kind:
        return
    gait = settings.gait
    if gait in ("auto", "gallop"):
        generated = last_result(settings.id_data).get("gait", "walk")
        gait = generated if gait == "auto" or gait in generated else "transverse_gallop"
    offsets = touchdowns(gait, kind, None if settings.lead == "auto" else settings.lead)
    settings.phase_offsets[: len(offsets)] = [offsets[leg] for leg in LEGS[kind]]


def _stored(key: str) -> dict[str, Any]:
    update = _start_from_the_gait if key == "use_phase_offsets" else _stamp
    return {"options": set(), "override": OVERRIDABLE, "update": update}


class FootfallSettings(bpy.types.PropertyGroup):
    version: IntProperty(options={"HIDDEN"}, override=OVERRIDABLE)
    last_result: StringProperty(options={"HIDDEN"}, override=OVERRIDABLE)


FootfallSettings.__annotations__ |= gait_properties(_gaits, clamp=True, extra=_stored)


def register() -> None:
    bpy.utils.register_class(FootfallSettings)
    pointer = PointerProperty(type=FootfallSettings, name="Footfall", override=OVERRIDABLE)
    bpy.types.Object.footfall = pointer
    bpy.app.handlers.load_post.append(_prepare_overrides)


def unregister() -> None:
    bpy.app.handlers.load_post.remove(_prepare_overrides)
    del bpy.types.Object.footfall
    bpy.utils.unregister_class(FootfallSettings)
