"""A character's commands and their plan, stored in its settings as `task_*`."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ... import api
from ...cpg.gaits import GAIT_NUMBERS
from ...tasks.language.line import LAST_FRAME, MOST_SECONDS
from ...tasks.language.nouns import SIDES
from ..cast import armature_of, is_deleted, may_direct
from ..properties import gait_items

OVERRIDABLE = {"LIBRARY_OVERRIDABLE"}
STORED: dict[str, Any] = {"options": set(), "override": OVERRIDABLE}
RELATION_SLOTS = ("first", "second", "third")
# The numbers of these three are stored in .blend files.
VERBS = (
    ("go", "Go To", "Walk, or use another gait, round whatever is in the way", 0),
    ("turn", "Turn To", "Face an object", 1),
    ("look", "Look At", "Turn the head to an object", 2),
    ("wait", "Wait", "Stay still for a time, or until something arrives", 3),
    ("pick", "Pick Up", "Go to an object and take it in a hand", 4),
    ("put", "Put", "Set an object down, fetching it first if need be", 5),
    ("place", "Place", "Set an object so that its parts meet those of others", 6),
    ("sit", "Sit Down", "Sit on a seat", 7),
    ("stand", "Stand Up", "Rise from the seat", 8),
    ("say", "Say", "Move the mouth to some words", 9),
)
RELATIONS = (
    ("against", "Against", "The two faces touch", 0),
    ("coplanar", "Coplanar", "The two faces lie in one plane, and face the same way", 1),
    ("fits", "Fits", "A shaft and a hole share their axis", 2),
)
SOURCES = (
    ("LIST", "List", "Choose each command and its objects here", 0),
    ("TEXT", "Text", "Type the commands in a text block, one a line", 1),
)


def _may_name(row: Any, obj: bpy.types.Object) -> bool:
    return may_direct(obj, row.id_data) and not is_deleted(obj)


def _picker(name: str, description: str) -> Any:
    return PointerProperty(
        type=bpy.types.Object, name=name, description=description, poll=_may_name, **STORED
    )


def _parts(obj: bpy.types.Object | None) -> list[str]:
    if obj is None or armature_of(obj) == obj:
        return []
    empties = (child for child in obj.children if child.type == "EMPTY")
    return [part.name for part in (*obj.vertex_groups, *empties)]


def _grips(row: Any, _context: bpy.types.Context, _typed: str) -> list[str]:
    return _parts(row.target)


def _own_parts(relation: Any, _context: bpy.types.Context, _typed: str) -> list[str]:
    row = relation.id_data.path_resolve(relation.path_from_id().rpartition(".")[0])
    return [*_parts(row.target), *SIDES.exact]


def _other_parts(relation: Any, _context: bpy.types.Context, _typed: str) -> list[str]:
    return [*_parts(relation.other), *SIDES.exact]


def _gaits(row: Any, _context: bpy.types.Context) -> Any:
    try:
        return gait_items(api.map_rig(row.id_data).kind, with_auto=False)
    except api.FootfallError:
        return gait_items(None, with_auto=False)


class FootfallRelation(bpy.types.PropertyGroup):
    part: StringProperty(
        name="Its Part",
        description="A vertex group, child empty or side of the object that is placed",
        default="bottom",
        search=_own_parts,
        **STORED,
    )
    kind: EnumProperty(name="Relation", description="How the parts meet", items=RELATIONS, **STORED)
    other: _picker("Object", "The object that stays where it is")
    other_part: StringProperty(
        name="Part",
        description="A vertex group, child empty or side of the object that stays",
        default="top",
        search=_other_parts,
        **STORED,
    )


class FootfallTask(bpy.types.PropertyGroup):
    verb: EnumProperty(name="Command", description="What to do", items=VERBS, **STORED)
    gait: EnumProperty(
        name="Gait", description="How to go", items=_gaits, default=GAIT_NUMBERS["walk"], **STORED
    )
    target: _picker("Object", "What the command is about. With no seat, it sits on the nearest")
    onto: _picker("On", "What to put it on; empty for the nearest surface")
    on_floor: BoolProperty(name="On the Floor", description="Put it on the ground", **STORED)
    part: StringProperty(
        name="By",
        description="A vertex group or child empty to hold it by; empty for wherever suits",
        search=_grips,
        **STORED,
    )
    relation_count: IntProperty(
        name="Relations",
        description="How many pairs of parts must meet",
        default=1,
        min=1,
        max=len(RELATION_SLOTS),
        **STORED,
    )
    first: PointerProperty(type=FootfallRelation, override=OVERRIDABLE)
    second: PointerProperty(type=FootfallRelation, override=OVERRIDABLE)
    third: PointerProperty(type=FootfallRelation, override=OVERRIDABLE)
    text: StringProperty(name="Words", description="What to say, in English", **STORED)
    cues: StringProperty(
        name="Cue File",
        description="Rhubarb Lip Sync's timing of a recording; empty for a natural pace",
        subtype="FILE_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
        override=OVERRIDABLE,
    )
    source: _picker("From", "Where it starts from, or what the object is taken from")
    use_seconds: BoolProperty(name="Set Duration", description="Take a given time", **STORED)
    seconds: FloatProperty(
        name="Duration",
        description="How long it takes",
        default=2,
        min=0,
        max=MOST_SECONDS,
        soft_max=20,
        step=10,
        unit="TIME_ABSOLUTE",
        **STORED,
    )
    use_at_frame: BoolProperty(name="Set Frame", description="Start on a given frame", **STORED)
    at_frame: IntProperty(
        name="At Frame", description="When it starts", default=1, min=0, max=LAST_FRAME, **STORED
    )
    when_who: _picker("When", "Start when this character or object arrives")
    when_where: _picker("Arrives At", "Where it must be for the command to start")
    until_who: _picker("Until", "Stop when this character or object arrives")
    until_where: _picker("Arrives At", "Where it must be for the command to stop")
    overlaps: BoolProperty(
        name="Meanwhile", description="Do it during the command before this one", **STORED
    )


class FootfallStep(bpy.types.PropertyGroup):
    """Its `name` is what it does."""

    line: IntProperty(options={"HIDDEN"})
    frame: IntProperty(options={"HIDDEN"})
    implied: BoolProperty(options={"HIDDEN"})


def _jump(settings: Any, context: bpy.types.Context) -> None:
    if 0 <= settings.task_step < len(settings.task_plan):
        context.scene.frame_set(settings.task_plan[settings.task_step].frame)


def stored_task_properties(**extra: Any) -> dict[str, Any]:
    listed = {*OVERRIDABLE, "USE_INSERTION", "NO_PROPERTY_NAME"}
    return {
        "task_source": EnumProperty(
            name="Commands", description="Where the commands are", items=SOURCES, **extra
        ),
        "task_text": PointerProperty(
            type=bpy.types.Text, name="Text", description="One command a line", **extra
        ),
        "task_rows": CollectionProperty(type=FootfallTask, override=listed),
        "task_row": IntProperty(name="Command", description="The one to edit", min=0, **STORED),
        "task_plan": CollectionProperty(type=FootfallStep, override=listed),
        "task_step": IntProperty(
            name="Step", description="Click to go to its first frame", update=_jump, **STORED
        ),
        # JSON: what was last run, the hash of the keys that it made, and its warnings
        "task_result": StringProperty(options={"HIDDEN"}, override=OVERRIDABLE),
    }


CLASSES = (FootfallRelation, FootfallTask, FootfallStep)
