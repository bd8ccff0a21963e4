"""Dynamic Walk, Tune, and the list of pushes."""

from __future__ import annotations

import json
from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ..api.dynamic import DynamicWalkResult, dynamic_walk_steps
from ..api.tuning import tune_dynamic_walk_steps
from ..batch import notation
from ..errors import FootfallError
from ..physics.choices import MOST_PUSHES
from ..progress import Work, stage
from ..scene.preset_format import MAX_SEED
from .base import EditingOperator, PanelOperator
from .cast import picked
from .dynamic_settings import (
    TUNED,
    WALK,
    WALKER,
    WANTED,
    chosen_oscillator,
    read_pushes,
    read_walk,
    walk_properties,
)
from .settings import VERSION, settings_of, stored_keywords

PASSED = {"options": {"SKIP_SAVE"}}


class WalkOperator(PanelOperator, EditingOperator):
    bl_options = {"UNDO"}

    def chosen(self, settings: Any, keys: tuple[str, ...]) -> dict[str, Any]:
        source, prefix = (settings, "walk_") if self.from_panel else (self.properties, "")
        return read_walk(source, prefix, keys)

    def walk(self, armature: bpy.types.Object, keywords: dict[str, Any]) -> Work[None]:
        settings, scene = settings_of(armature), bpy.context.scene
        result = yield from dynamic_walk_steps(armature, **keywords)
        settings.live = False  # which would put an ordinary gait in its place
        if result.ramp and picked(settings)["ground"] is None:  # for Check Motion
            settings.ground_type, settings.ground_object = "OBJECT", result.ramp
        scene.frame_end = max(scene.frame_end, result.frames[1])
        said = {"summary": told(result), "warnings": [w.message for w in result.warnings]}
        settings.walk_result = json.dumps({"action": result.action.name, **said})
        settings.last_result, settings.version = "", VERSION
        self.report({"INFO"}, told(result))
        for warning in result.warnings:
            self.report({"WARNING"}, warning.message)


def panel_keywords(armature: bpy.types.Object) -> dict[str, Any]:
    """All that the panels ask of `api.dynamic_walk`."""
    settings, shared = settings_of(armature), stored_keywords(armature)
    return read_walk(settings, "walk_", WALK) | {
        "pushes": read_pushes(settings),
        "first_frame": (shared["frames"] or [None])[0],
        **{key: shared[key] for key in ("keys_per_frame", "new_action")},
    }


def told(result: DynamicWalkResult) -> str:
    """The last step of each foot."""
    steps = list(zip(result.step_lengths_m, result.step_times_s, strict=True))
    if result.fell:
        return f"Fell at frame {result.fall_frame}"
    feet = {
        ("Right", "Left")[number % 2]: "{:.2f} m in {:.2f} s".format(*steps[number])
        for number in range(len(steps))[-2:]
    }
    if len(set(feet.values())) == 1:
        return f"Steps of {feet['Right']}"
    return f"Left steps of {feet['Left']}, right of {feet['Right']}"


class FOOTFALL_OT_dynamic_walk(WalkOperator):
    """Simulate a two-legged walker, and key its steps on this biped"""

    bl_idname = "footfall.dynamic_walk"
    bl_label = "Dynamic Walk"
    progress_label = "Walking"
    passed = (*WALK, "pushes", "new_action")

    pushes: StringProperty(
        name="Pushes", description="Frames and speeds in m/s, as '60=0.3,120=-0.2'", **PASSED
    )
    new_action: BoolProperty(
        name="New Action", description="Keep the last walk, and make another action", **PASSED
    )

    def work(self, armature: bpy.types.Object) -> Work[None]:
        settings = settings_of(armature)
        if self.from_panel:
            keywords = panel_keywords(armature)
        else:
            keywords = read_walk(self.properties, "", WALK) | {"new_action": self.new_action}
            if self.pushes.strip():
                keywords["pushes"] = notation.keyed(self.pushes, notation.number, "60=0.3")
        name, entrained = keywords["oscillator"], keywords["entrained"]
        keywords["oscillator"] = chosen_oscillator(settings, name, entrained=entrained)
        yield from self.walk(armature, keywords)


class FOOTFALL_OT_tune_dynamic_walk(WalkOperator):
    """Search for a stable oscillator with this step length and cadence, and walk with it"""

    bl_idname = "footfall.tune_dynamic_walk"
    bl_label = "Tune"
    progress_label = "Tuning"
    passed = (*WALKER, *WANTED, "seed")

    seed: IntProperty(
        name="Seed", description="Another gives another search", min=0, max=MAX_SEED, **PASSED
    )

    def work(self, armature: bpy.types.Object) -> Work[None]:
        settings = settings_of(armature)
        seed = settings.seed if self.from_panel else self.seed
        asked = self.chosen(settings, (*WALKER, *WANTED))
        found = yield from stage(tune_dynamic_walk_steps(armature, **asked, seed=seed), 0, 0.95)
        keywords = panel_keywords(armature) if self.from_panel else self.chosen(settings, WALKER)
        keywords |= {"oscillator": found.oscillator, "entrained": True}
        yield from stage(self.walk(armature, keywords), 0.95, 1)
        said = (
            f"Tuned to {found.step_length_m:.2f} m at {found.steps_per_minute:.0f} steps a minute"
        )
        said = found.warnings[0].message if found.warnings else said
        kept = {"oscillator": found.oscillator, "summary": said, "reached": found.reached}
        settings.walk_tuned = json.dumps(kept)
        settings.walk_oscillator, settings.walk_entrained = TUNED, True
        self.report({"INFO" if found.reached else "WARNING"}, said)


for _operator in (FOOTFALL_OT_dynamic_walk, FOOTFALL_OT_tune_dynamic_walk):
    _keys = [key for key in _operator.passed if key not in _operator.__annotations__]
    _operator.__annotations__ |= walk_properties(_keys, "", clamp=False, **PASSED)


class FOOTFALL_OT_add_push(EditingOperator):
    """Shove the walker at the current frame"""

    bl_idname = "footfall.add_push"
    bl_label = "Add Push"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, armature: bpy.types.Object) -> None:
        settings = settings_of(armature)
        if len(settings.walk_pushes) >= MOST_PUSHES:
            raise FootfallError(f"There can be only {MOST_PUSHES:,} pushes. Remove one.")
        settings.walk_pushes.add().frame = bpy.context.scene.frame_current
        settings.version = VERSION


class FOOTFALL_OT_remove_push(EditingOperator):
    """Take this push away"""

    bl_idname = "footfall.remove_push"
    bl_label = "Remove Push"
    bl_options = {"UNDO", "INTERNAL"}

    index: IntProperty(name="Index", description="Its place in the list, from 0", min=0, **PASSED)

    def run(self, armature: bpy.types.Object) -> None:
        pushes = settings_of(armature).walk_pushes
        if self.index >= len(pushes):
            raise FootfallError(f"'{armature.name}' has no push at index {self.index}.")
        try:
            pushes.remove(self.index)
        except TypeError:
            raise FootfallError("That push is in the linked file. Set its speed to 0.") from None


CLASSES = (
    FOOTFALL_OT_dynamic_walk,
    FOOTFALL_OT_tune_dynamic_walk,
    FOOTFALL_OT_add_push,
    FOOTFALL_OT_remove_push,
)
