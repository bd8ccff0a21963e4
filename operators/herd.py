"""Generate Herd, and re-seeding or removing one of its animals."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.props import IntProperty

from ..api.herd import HerdResult, generate_herd_steps, reseed_animal_steps
from ..api.rig import map_rig
from ..errors import FootfallError
from ..motion.herding.herd import LAYOUT
from ..progress import Work
from ..scene import herds
from ..scene.preset_format import MAX_SEED
from .base import EditingOperator, Outcome, PanelOperator, SteppedOperator
from .cast import active_character
from .herd_settings import herd_properties, read_layout
from .passed import AS_TEXT, as_passed, motion_properties, passed_options
from .properties import KEYWORDS, gait_items
from .settings import settings_of, stored_keywords
from .stepless import stepless_action

# By the leader's `session_uid`. They are not saved in the file.
last_warnings: dict[int, list[str]] = {}


def leader_of(armature: bpy.types.Object) -> bpy.types.Object:
    member = herds.member_of(armature)
    return member.leader if member else armature


class HerdOperator(SteppedOperator, EditingOperator):
    progress_label = "Generating"

    def generate(
        self, steps: Work[HerdResult], animals: Iterable[bpy.types.Object]
    ) -> Work[HerdResult]:
        """And say so if that takes the place of a climb."""
        names = [action.name for action in map(stepless_action, animals) if action]
        result = yield from steps
        for name in names:
            self.report({"WARNING"}, f"The herd's gait replaces '{name}'. Undo brings it back.")
        return result

    def conclude(self, result: HerdResult) -> None:
        last_warnings[result.animals[1].session_uid] = [w.message for w in result.warnings]
        for warning in result.warnings:
            self.report({"WARNING"}, warning.message)


class FOOTFALL_OT_generate_herd(PanelOperator, HerdOperator):
    """Lead a herd of varied copies with this character, moving as the Gait panel says"""

    bl_idname = "footfall.generate_herd"
    bl_label = "Generate Herd"
    bl_options = {"UNDO"}  # a redo panel would generate every animal on each move of a slider
    passed = (*LAYOUT, *KEYWORDS, *AS_TEXT)

    def work(self, armature: bpy.types.Object) -> Work[None]:
        leader, given = leader_of(armature), self.properties
        settings = settings_of(leader)
        if self.from_panel:
            keywords = stored_keywords(leader) | read_layout(settings, "herd_")
        else:
            options = passed_options(given, map_rig(leader).kind)
            keywords = as_passed(given, options) | read_layout(given, "")
        del keywords["new_action"]
        animals = herds.animals_of(leader).values()
        result = yield from self.generate(generate_herd_steps(leader, **keywords), animals)
        settings.live = False  # which would take the leader out of step with its herd
        self.report({"INFO"}, f"{len(result.animals)} animals")
        self.conclude(result)


def _gaits(_properties: Any, _context: bpy.types.Context | None) -> Any:
    return gait_items(None)


FOOTFALL_OT_generate_herd.__annotations__ |= motion_properties(_gaits)
FOOTFALL_OT_generate_herd.__annotations__ |= herd_properties("", clamp=False, options={"SKIP_SAVE"})


class AnimalOperator(EditingOperator):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set("Select an animal of a herd")
        try:
            return herds.member_of(active_character(context)) is not None
        except FootfallError as reason:
            cls.poll_message_set(str(reason))
            return False


class FOOTFALL_OT_reseed_animal(AnimalOperator, HerdOperator):
    """Give this animal another size, phase and style, and leave the rest of its herd alone"""

    bl_idname = "footfall.reseed_animal"
    bl_label = "Re-seed Animal"
    bl_options = {"REGISTER", "UNDO"}

    seed: IntProperty(
        name="Seed",
        description="This animal's own; the next one if not given",
        min=0,
        max=MAX_SEED,
        options={"SKIP_SAVE"},
    )

    def work(self, armature: bpy.types.Object) -> Work[None]:
        seed = self.seed if self.properties.is_property_set("seed") else None
        result = yield from self.generate(reseed_animal_steps(armature, seed), [armature])
        if member := herds.member_of(armature):
            self.seed = member.seed
        self.conclude(result)


class FOOTFALL_OT_remove_animal(AnimalOperator):
    """Delete this animal. Its place stays empty, and the rest of its herd is left alone"""

    bl_idname = "footfall.remove_animal"
    bl_label = "Remove Animal"
    bl_options = {"REGISTER", "UNDO"}

    def execute(self, context: bpy.types.Context) -> Outcome:
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        return super().execute(context)

    def run(self, armature: bpy.types.Object) -> None:
        member = herds.member_of(armature)
        if member and member.leader == armature:
            raise FootfallError(
                f"'{armature.name}' leads the herd, which is generated from it. Hide it instead."
            )
        herds.remove_animals([armature])
        if member and member.leader.visible_get():
            bpy.context.view_layer.objects.active = member.leader


CLASSES = (FOOTFALL_OT_generate_herd, FOOTFALL_OT_reseed_animal, FOOTFALL_OT_remove_animal)
