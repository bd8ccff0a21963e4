"""The Herd panel."""

from __future__ import annotations

import bpy

from ..errors import FootfallError
from ..motion.herding.herd import LAYOUT
from ..operators.herd import last_warnings, leader_of
from ..operators.layout import split_column
from ..scene.herds import member_of
from .base import CharacterPanel, character, paragraph


class FOOTFALL_PT_herd(CharacterPanel):
    bl_label = "Herd"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, armature = self.layout, character(context)[0]
        try:
            member, leader = member_of(armature), leader_of(armature)
        except FootfallError as reason:
            paragraph(layout, context, str(reason), "ERROR")
            return
        layout.operator("footfall.generate_herd", icon="COMMUNITY")
        column = split_column(layout)
        for key in (*(f"herd_{key}" for key in LAYOUT), "seed"):
            column.prop(leader.footfall, key)
        if member:
            box = layout.box()
            role = f"Animal {member.number}, led by {leader.name}" if leader != armature else ""
            paragraph(box, context, role or f"Animal {member.number}, the leader", "ARMATURE_DATA")
            row = box.row(align=True)
            row.operator("footfall.reseed_animal", text="Re-seed", icon="FILE_REFRESH")
            if member.number > 1:
                row.operator("footfall.remove_animal", text="Remove", icon="X")
            for warning in last_warnings.get(leader.session_uid, ()):
                paragraph(layout, context, warning, "ERROR")
