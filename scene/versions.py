"""The differences between Blender 4.5 and 5.x."""

from __future__ import annotations

import bpy


def set_render_format(scene: bpy.types.Scene, file_format: str) -> None:
    settings = scene.render.image_settings
    if bpy.app.version >= (5, 0):
        settings.media_type = "VIDEO" if file_format == "FFMPEG" else "IMAGE"
    settings.file_format = file_format


def shader_nodes(owner: bpy.types.Material | bpy.types.World) -> bpy.types.NodeTree:
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    return owner.node_tree


def eevee_engine() -> str:
    return "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"


def compositor_trees() -> list[bpy.types.NodeTree]:
    trees = [tree for tree in bpy.data.node_groups if tree.type == "COMPOSITING"]
    if bpy.app.version < (5, 0):
        trees += [scene.node_tree for scene in bpy.data.scenes if scene.use_nodes]
    return trees


def render_animation(scene: bpy.types.Scene, first: int, last: int) -> None:
    """The scene keeps its own range, which drivers read, and which pads a stamped frame number."""
    if bpy.app.version >= (5, 0):
        bpy.ops.render.render(animation=True, frame_start=first, frame_end=last)
        return
    own = scene.frame_start, scene.frame_end

    def restore(*_: object) -> None:  # by now the render has taken its range
        scene.frame_start, scene.frame_end = own

    scene.frame_start, scene.frame_end = first, last
    bpy.app.handlers.render_init.append(restore)
    try:
        bpy.ops.render.render(animation=True)
    finally:
        bpy.app.handlers.render_init.remove(restore)


def drop_panel_settings(obj: bpy.types.Object) -> None:
    """Whether or not Footfall is registered."""
    holder = obj.bl_system_properties_get() if bpy.app.version >= (5, 0) else obj
    if holder is not None:
        holder.pop("footfall", None)
