"""The differences between Blender 4.5 and 5.x."""

from __future__ import annotations

from typing import Literal

import bpy


def set_render_format(scene: bpy.types.Scene, file_format: Literal["PNG", "FFMPEG"]) -> None:
    settings = scene.render.image_settings
    if bpy.app.version >= (5, 0):
        settings.media_type = "VIDEO" if file_format == "FFMPEG" else "IMAGE"
    settings.file_format = file_format


def material_nodes(material: bpy.types.Material) -> bpy.types.NodeTree:
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    return material.node_tree
