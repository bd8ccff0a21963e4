"""The panel's settings, stored on each armature object as `footfall`."""

from __future__ import annotations

import json
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, PointerProperty, StringProperty

from .. import api
from ..api.gait import GaitResult
from ..cpg.gaits import gait_names, touchdowns
from ..errors import FootfallError
from ..rigs.rig_map import LEGS
from ..scene import guide as guides
from ..scene.nla import playing_strips
from .cast import is_deleted, may_be_ground, may_direct, picked
from .climb_settings import stored_climb_properties
from .dynamic_settings import FootfallPush, stored_walk_properties
from .handlers import Handlers
from .herd_settings import herd_properties
from .properties import as_typed, gait_items, gait_properties, read_options, without
from .tasks import rows

VERSION = 1
OVERRIDABLE = {"LIBRARY_OVERRIDABLE"}
GROUND_TYPES = (
    ("OBJECT", "Object", "The ground is one object", "OBJECT_DATA", 0),
    ("COLLECTION", "Collection", "The ground is all of a collection", "OUTLINER_COLLECTION", 1),
)

# Armatures, by `session_uid`, that Live Update has yet to catch up with since it was switched on.
switched_on: set[int] = set()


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


def _prepare_overrides(*_arguments: Any) -> None:
    for obj in bpy.data.objects:
        _prepare_override(obj)


def stored_keywords(armature: bpy.types.Object) -> dict[str, Any]:
    """What the panel asks of `api.generate_gait`."""
    settings = settings_of(armature)
    return panel_keywords(settings, read_options(settings, api.map_rig(armature).kind))


def panel_keywords(settings: Any, options: dict[str, Any]) -> dict[str, Any]:
    """Add the panel's objects to its options. A value on the guide beats the armature's own."""
    objects = picked(settings)
    unused = guides.directed(objects["path"]) if objects["path"] else {"arrive"}
    return without(options, {"only_frames", *unused}) | objects


def guide_values(guide: bpy.types.Object, kind: str) -> dict[str, Any]:
    """What the guide holds on this frame, where the armature's own settings could hold it too."""
    values: dict[str, Any] = {}
    for key in guides.directed(guide):
        held = guide[guides.property_name(key)]
        if key in guides.MENUS:
            name = next((name for name, n in guides.MENUS[key].items() if n == held), None)
            if name and (key == "lead" or name in gait_names(kind)):
                values[key] = None if (key, name) == ("lead", "auto") else name
        elif isinstance(held, int | float):
            values[key] = as_typed(abs(held) if key == "speed" else held)
    return values


def remember(settings: Any, result: GaitResult, *, natural: bool = False) -> None:
    """Keep what the panel says of the last result. It is in the file, so it follows undo.

    With `natural`, a greyed Speed shows the speed that Footfall chose.
    """
    if natural and not settings.use_speed:
        settings.speed = result.speed_m_s
    settings.version = VERSION
    settings.walk_result = ""
    settings.last_result = json.dumps(
        {
            "action": result.action.name,
            "gait": result.gait,
            "stride_m": result.stride_m,
            "stride_s": result.stride_s,
            "warnings": [warning.message for warning in result.warnings],
        }
    )


def last_result(armature: bpy.types.Object, kept_in: str = "last_result") -> dict[str, Any]:
    """What `remember` kept, or nothing once the armature plays another action."""
    result: dict[str, Any] = json.loads(getattr(settings_of(armature), kept_in) or "{}")
    animation = armature.animation_data
    players = (animation, *playing_strips(animation)) if animation else ()
    return (
        result if any(p.action and p.action.name == result.get("action") for p in players) else {}
    )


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


def _switch_live(settings: Any, context: bpy.types.Context) -> None:
    _stamp(settings, context)
    switched_on.add(settings.id_data.session_uid)


def _stored(key: str) -> dict[str, Any]:
    updates = {"use_phase_offsets": _start_from_the_gait, "live": _switch_live}
    return {"options": set(), "override": OVERRIDABLE, "update": updates.get(key, _stamp)}


def _may_direct(settings: Any, obj: bpy.types.Object) -> bool:
    return may_direct(obj, settings.id_data) and not is_deleted(obj)


def _may_be_ground(settings: Any, obj: bpy.types.Object) -> bool:
    return may_be_ground(obj, settings.id_data) and not is_deleted(obj)


class FootfallSettings(bpy.types.PropertyGroup):
    version: IntProperty(options={"HIDDEN"}, override=OVERRIDABLE)
    last_result: StringProperty(options={"HIDDEN"}, override=OVERRIDABLE)
    live: BoolProperty(
        name="Live Update",
        description="Generate again when a setting, the guide, the ground or a footprint changes",
        **_stored("live"),
    )
    path: PointerProperty(
        type=bpy.types.Object,
        name="Guide",
        description="A curve or an animated object to follow, on which any control can be keyed",
        poll=_may_direct,
        **_stored("path"),
    )
    ground_type: EnumProperty(
        name="Ground Type",
        description="Whether the ground is an object or a collection",
        items=GROUND_TYPES,
        **_stored("ground_type"),
    )
    ground_object: PointerProperty(
        type=bpy.types.Object,
        name="Ground",
        description="The surface to walk on; empty for level ground",
        poll=_may_be_ground,
        **_stored("ground_object"),
    )
    ground_collection: PointerProperty(
        type=bpy.types.Collection,
        name="Ground",
        description="The objects to walk on; empty for level ground",
        **_stored("ground_collection"),
    )
    look_at: PointerProperty(
        type=bpy.types.Object,
        name="Look At",
        description="An object for the head to turn towards",
        poll=_may_direct,
        **_stored("look_at"),
    )


FootfallSettings.__annotations__ |= gait_properties(_gaits, clamp=True, extra=_stored)
FootfallSettings.__annotations__ |= herd_properties("herd_", clamp=True, **_stored("herd"))
FootfallSettings.__annotations__ |= stored_walk_properties(**_stored("walk"))
FootfallSettings.__annotations__ |= stored_climb_properties(**_stored("climb"))
FootfallSettings.__annotations__ |= rows.stored_task_properties(**_stored("task"))
_HANDLERS = Handlers(load_post=_prepare_overrides)
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (FootfallPush, *rows.CLASSES, FootfallSettings)
)


def register() -> None:
    _register_classes()
    pointer = PointerProperty(type=FootfallSettings, name="Footfall", override=OVERRIDABLE)
    bpy.types.Object.footfall = pointer
    _HANDLERS.attach()


def unregister() -> None:
    _HANDLERS.detach()
    del bpy.types.Object.footfall
    _unregister_classes()
