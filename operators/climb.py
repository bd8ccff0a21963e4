"""Add Wall and Climb, and what Save Shot knows of the last climb."""

from __future__ import annotations

import json
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty

from .. import api
from ..api.climb import ClimbResult, climb_steps
from ..batch.named import find_holds
from ..errors import FootfallError
from ..physics.climbing.engine import missing_engine
from ..physics.climbing.setting import HEIGHTS_M, MOST_JITTER_M
from ..physics.climbing.wall import OVERHANGS_DEG
from ..progress import Work
from ..scene.ownership import is_edited, stamped_hash
from ..scene.preset_format import MAX_SEED
from ..scene.wall_placing import added_walls, stand_before
from .base import EditingOperator, Outcome, PanelOperator, refuse
from .cast import active_character
from .climb_settings import seed_property
from .properties import as_typed, limit_keywords
from .settings import VERSION, kind_of, settings_of
from .tasks import run as tasks

PASSED = {"options": {"SKIP_SAVE"}}


def chosen_holds(armature: bpy.types.Object) -> bpy.types.Collection:
    if holds := settings_of(armature).climb_holds:
        return holds
    walls = added_walls(bpy.context.scene)
    if len(walls) == 1:
        return walls[0]
    raise FootfallError(
        f"The scene has {len(walls)} walls. Choose one as Holds in the Climb panel."
        if walls
        else f"'{armature.name}' has no holds to climb. Click Add Wall, or choose a collection "
        "of meshes as Holds in the Climb panel."
    )


def panel_keywords(armature: bpy.types.Object) -> dict[str, Any]:
    """All that the panels ask of `climb_steps`, but for the holds."""
    shared = {
        key: value for key, value in tasks.panel_keywords(armature).items() if key != "ground"
    }
    return shared | {"seed": settings_of(armature).climb_seed}


def last_climb(armature: bpy.types.Object) -> dict[str, Any]:
    """Nothing once the armature plays something else."""
    return tasks.last_run(armature, "climb_result")


def shot_keywords(armature: bpy.types.Object) -> dict[str, Any] | None:
    """Its climb as a shot has it: the one that it plays unedited, or with no keys the panel's."""
    animation, holds = armature.animation_data, settings_of(armature).climb_holds
    if animation and (animation.action or animation.nla_tracks):
        asked = {} if is_edited(armature) else last_climb(armature).get("asked", {})
    else:
        asked = panel_keywords(armature) | {"climb": holds.name} if holds else {}
    return asked | {"new_action": None} if asked.get("climb", "") in bpy.data.collections else None


def told(result: ClimbResult) -> str:
    moves = f"{len(result.moves)} move" + "s" * (len(result.moves) != 1)
    return f"Reached the top in {moves}" if result.reached_top else f"Stopped short after {moves}"


class FOOTFALL_OT_add_wall(bpy.types.Operator):
    """Add a climbing wall with holds, in front of the active biped or else of the origin"""

    bl_idname = "footfall.add_wall"
    bl_label = "Add Wall"
    bl_options = {"REGISTER", "UNDO"}

    height_m: FloatProperty(
        name="Height (m)",
        description="From the floor to the top of the wall",
        default=4.0,
        step=10,
        **limit_keywords(*HEIGHTS_M, clamp=False),
        **PASSED,
    )
    jitter_m: FloatProperty(
        name="Jitter (m)",
        description="How far each hold may be out of line, along the wall and up it",
        default=0.1,
        step=1,
        **limit_keywords(0, MOST_JITTER_M, clamp=False),
        **PASSED,
    )
    overhang_deg: FloatProperty(
        name="Overhang (°)",
        description="How far the wall leans over the climber; below 0 it leans away",
        step=100,
        precision=1,
        **limit_keywords(*OVERHANGS_DEG, clamp=False),
        **PASSED,
    )
    seed: IntProperty(
        name="Seed", description="Another sets other holds", min=0, max=MAX_SEED, **PASSED
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Switch to Object Mode first")
        return context.mode in ("OBJECT", "POSE")

    def execute(self, context: bpy.types.Context) -> Outcome:
        armature = active_character(context)
        is_for_climber = kind_of(armature) == "biped" and armature.is_editable
        try:
            settings = settings_of(armature) if is_for_climber else None
            holds = api.add_wall(
                height_m=as_typed(self.height_m),
                jitter_m=as_typed(self.jitter_m),
                overhang_deg=as_typed(self.overhang_deg),
                seed=self.seed,
            )
            if settings:
                stand_before(holds, armature)
                settings.climb_holds = holds
        except FootfallError as error:
            return refuse(self, error)
        return {"FINISHED"}


class FOOTFALL_OT_climb(PanelOperator, EditingOperator):
    """Simulate this biped climbing from the floor to the highest hold, and key it"""

    bl_idname = "footfall.climb"
    bl_label = "Climb"
    bl_options = {"UNDO"}  # a redo panel would simulate it all on each move of a slider
    progress_label = "Climbing"
    passed = ("holds", "seed", "new_action")

    holds: StringProperty(
        name="Holds", description="The name of a collection; empty for the Climb panel's", **PASSED
    )
    seed: seed_property(**PASSED)
    new_action: BoolProperty(
        name="New Action", description="Keep the last take, and make another action", **PASSED
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if reason := missing_engine():
            cls.poll_message_set(reason)
            return False
        if not super().poll(context):
            return False
        cls.poll_message_set("Climbing needs a biped with fingers, which this rig is not")
        return kind_of(active_character(context)) == "biped"

    def work(self, armature: bpy.types.Object) -> Work[None]:
        settings, scene = settings_of(armature), bpy.context.scene
        holds = find_holds(self.holds) if self.holds else chosen_holds(armature)
        given = {"seed": self.seed, "new_action": self.new_action}
        keywords = panel_keywords(armature) if self.from_panel else given
        result = yield from climb_steps(armature, holds, **keywords)

        settings.live = False  # which has no gait to update
        scene.frame_end = max(scene.frame_end, result.frames[1])
        warnings = [warning.message for warning in result.warnings]
        run = {"asked": keywords | {"climb": holds.name}, "keys": stamped_hash(result.action)}
        settings.climb_result = json.dumps(run | {"summary": told(result), "warnings": warnings})
        settings.last_result, settings.walk_result, settings.version = "", "", VERSION
        self.report({"INFO"}, told(result))
        for warning in warnings:
            self.report({"WARNING"}, warning)


CLASSES = (FOOTFALL_OT_add_wall, FOOTFALL_OT_climb)
