"""Run Tasks, and what the sidebar and Save Shot know of the last run."""

from __future__ import annotations

import json
from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ...api.tasks import run_tasks_steps
from ...batch.jobs.ledger import digest_of
from ...batch.named import find_ground
from ...batch.shots.keys import WITH_TASKS
from ...errors import FootfallError
from ...progress import Work
from ...scene.ownership import gait_player, is_untouched, stamped_hash
from ...scene.preset_format import MAX_SEED
from ..base import EditingOperator, PanelOperator
from ..passed import AS_TEXT
from ..settings import VERSION, settings_of, stored_keywords
from .script import panel_script

PASSED = {"options": {"SKIP_SAVE"}}


def panel_keywords(armature: bpy.types.Object) -> dict[str, Any]:
    """All that the other panels ask of `api.run_tasks`."""
    shared = stored_keywords(armature)
    first_frame = (shared["frames"] or [None])[0]
    return {key: shared[key] for key in WITH_TASKS} | {"first_frame": first_frame}


def last_run(armature: bpy.types.Object, kept_in: str = "task_result") -> dict[str, Any]:
    """Nothing once the armature plays something else."""
    run: dict[str, Any] = json.loads(getattr(settings_of(armature), kept_in) or "{}")
    player = gait_player(armature) if run else None
    return run if player and stamped_hash(player.action) == run["keys"] else {}


def _asked(script: str, keywords: dict[str, Any]) -> str:
    values = (keywords.get(key) for key in (*WITH_TASKS, "first_frame") if key != "new_action")
    return digest_of([script, *(getattr(value, "name", value) for value in values)])


def shot_keywords(armature: bpy.types.Object) -> dict[str, Any] | None:
    """Its tasks as a shot has them, unless it plays keys that they did not make."""
    settings, animation = settings_of(armature), armature.animation_data
    if not (settings.task_rows if settings.task_source == "LIST" else settings.task_text):
        return None
    try:
        script, keywords = panel_script(settings), panel_keywords(armature)
    except FootfallError:
        return None
    if animation and (animation.action or animation.nla_tracks):
        is_current = last_run(armature).get("asked") == _asked(script, keywords)
        player = gait_player(armature)
        if not (is_current and player and is_untouched(player.action)):
            return None
    return keywords | {"tasks": script, "new_action": None}


class FOOTFALL_OT_run_tasks(PanelOperator, EditingOperator):
    """Plan the commands, with the steps that they imply, and key the performance"""

    bl_idname = "footfall.run_tasks"
    bl_label = "Run Tasks"
    bl_options = {"UNDO"}
    progress_label = "Acting"
    passed = ("script", "ground", "seed", "new_action")

    script: StringProperty(
        name="Script", description="One command a line; empty for the Tasks panel's", **PASSED
    )
    ground: StringProperty(name="Ground", description=AS_TEXT["ground"][1], **PASSED)
    seed: IntProperty(
        name="Seed", description="Another gives another take", min=0, max=MAX_SEED, **PASSED
    )
    new_action: BoolProperty(
        name="New Action", description="Keep the last take, and make another action", **PASSED
    )

    def work(self, armature: bpy.types.Object) -> Work[None]:
        settings, scene = settings_of(armature), bpy.context.scene
        script = self.script or panel_script(settings)
        keywords = {} if self.script else panel_keywords(armature)
        given = [key for key in self.passed[1:] if self.properties.is_property_set(key)]
        keywords |= {key: getattr(self, key) for key in given}
        if "ground" in given:
            keywords["ground"] = find_ground(self.ground) if self.ground else None
        result = yield from run_tasks_steps(armature, script, **keywords)

        settings.live = False  # which would put an ordinary gait in its place
        scene.frame_end = max(scene.frame_end, result.frames[1])
        settings.task_plan.clear()
        for step in result.steps:
            row = settings.task_plan.add()
            row.name, row.line, row.implied = str(step), step.line, step.implied
            row.frame = round(step.first_frame)
        settings.task_step = -1
        warnings = [warning.message for warning in result.warnings]
        run = {"asked": _asked(script, keywords), "keys": stamped_hash(result.action)}
        settings.task_result = json.dumps(run | {"warnings": warnings})
        settings.last_result, settings.walk_result, settings.version = "", "", VERSION
        count = f"{len(result.steps):,} step" + "s" * (len(result.steps) != 1)
        self.report({"INFO"}, "{}, frames {} to {}".format(count, *result.frames))
        for warning in warnings:
            self.report({"WARNING"}, warning)
