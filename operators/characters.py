"""Add a built-in character, and say how a rig is understood."""

from __future__ import annotations

import bpy
from bpy.props import EnumProperty, FloatVectorProperty, StringProperty

from .. import api
from ..rigs.species import SPECIES
from .base import ArmatureOperator, Outcome, refuse


class FOOTFALL_OT_add_character(bpy.types.Operator):
    """Add a rigged character that is ready for Generate Gait"""

    bl_idname = "footfall.add_character"
    bl_label = "Add Character"
    bl_options = {"REGISTER", "UNDO"}

    species: EnumProperty(
        name="Species",
        description="Which character to add",
        items=[(name, name.title(), f"A rigged {name}") for name in SPECIES],
    )
    name: StringProperty(
        name="Name", description="The armature's name, if not the species", options={"SKIP_SAVE"}
    )
    location: FloatVectorProperty(
        name="Location",
        description="Where the character stands",
        subtype="TRANSLATION",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Switch to Object Mode first")
        return context.mode == "OBJECT"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if not self.properties.is_property_set("location"):
            self.location = context.scene.cursor.location
        return self.execute(context)

    def execute(self, context: bpy.types.Context) -> Outcome:
        chosen = self.properties  # `self.name` would be the operator's own
        try:
            armature = api.add_character(chosen.species, name=chosen.name or None)
        except api.FootfallError as error:
            return refuse(self, error)
        armature.location = chosen.location
        return {"FINISHED"}


class FOOTFALL_OT_map_rig(ArmatureOperator):
    """List the bones that Footfall takes for this rig's legs"""

    bl_idname = "footfall.map_rig"
    bl_label = "Map Rig"

    def run(self, armature: bpy.types.Object) -> None:
        rig = api.map_rig(armature)
        for leg, bones in rig.legs.items():
            self.report({"INFO"}, f"{leg}: {', '.join(bones)}")
        self.report({"INFO"}, f"'{armature.name}' is a {rig.kind}")
