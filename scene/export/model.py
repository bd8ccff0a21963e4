"""A temporary armature and its meshes, alone in a scene, for Blender's exporters to write."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import bpy
from mathutils import Matrix, Quaternion, Vector

from ...errors import Notice
from ..nla import playing_strips
from ..takes import Part, Take, animated_data, read_rest, restore_rest
from .motion import GameSkeleton
from .skins import RestMesh, rest_mesh, transform
from .subject import Subject
from .things import thing_meshes


class Model(NamedTuple):
    scene: bpy.types.Scene
    armature: bpy.types.Object
    meshes: dict[str, bpy.types.Object]  # by the name of each one's original, which it has too
    warnings: tuple[Notice, ...]
    things: list[tuple[int, bpy.types.Object]]  # each with its index among the subject's


@contextmanager
def model_of(
    subject: Subject, skeleton: GameSkeleton, name: str, to_object: Matrix
) -> Iterator[Model]:
    """`to_object` takes the file's space to that of the objects, which the armature turns back.

    The window shows the model's scene meanwhile, so the block must not hand control to Blender.
    """
    with _unkeyed_kept(), ExitStack() as renamed, ExitStack() as temporary:

        def own(block: bpy.types.ID, blocks: bpy.types.bpy_prop_collection, name: str) -> None:
            """Exporters write Blender's names, which are unique, so the original lends its own."""
            temporary.callback(blocks.remove, block)
            if (holder := blocks.get((name, None))) not in (None, block):
                renamed.callback(setattr, holder, "name", name)
                holder.name = "Footfall Original"
            block.name = name

        rests = []
        for skin in subject.skins:
            names = skin.obj.name, skin.obj.data.name
            rests.append((names[0], rest_mesh(skin, subject.armature)))
            own(rests[-1][1].mesh, bpy.data.meshes, names[1])
        pieces = []
        for index, label, mesh in thing_meshes(subject.things):
            temporary.callback(bpy.data.meshes.remove, mesh)
            pieces.append((index, label, mesh))
        scene, data = bpy.data.scenes.new("Footfall"), bpy.data.armatures.new("Footfall")
        own(data, bpy.data.armatures, name)
        own(scene, bpy.data.scenes, name)
        armature = bpy.data.objects.new("Footfall", data)
        own(armature, bpy.data.objects, name)
        armature.rotation_euler = to_object.inverted().to_euler()
        scene.collection.objects.link(armature)
        meshes = {}
        for original, rest in rests:
            meshes[original] = obj = bpy.data.objects.new("Footfall", rest.mesh)
            own(obj, bpy.data.objects, f"{original} Mesh" if original == name else original)
            transform(rest.mesh, to_object @ Matrix(subject.from_armature))
            _attach(obj, rest, armature, subject)
            scene.collection.objects.link(obj)
        things = []
        for index, label, mesh in pieces:
            things.append((index, obj := bpy.data.objects.new("Footfall", mesh)))
            own(obj, bpy.data.objects, f"{label} Mesh" if label == name else label)
            transform(mesh, to_object)
            scene.collection.objects.link(obj)
        with _shown(scene, armature):
            _add_bones(data, skeleton, to_object)
            warnings = tuple(warning for _, rest in rests for warning in rest.warnings)
            yield Model(scene, armature, meshes, warnings, things)


def _attach(
    obj: bpy.types.Object, rest: RestMesh, armature: bpy.types.Object, subject: Subject
) -> None:
    obj.parent, skin, bones = armature, rest.skin, subject.armature.data.bones
    for group in obj.vertex_groups[:]:
        is_idle = group.name in subject.skeleton.names and not (
            group.name in bones and bones[group.name].use_deform
        )
        if is_idle or not skin.deformed:
            obj.vertex_groups.remove(group)
    # Every format and engine agrees on what a weight means, which is not so of a bone's child.
    if skin.bone:
        obj.vertex_groups.new(name=skin.bone).add(range(len(rest.mesh.vertices)), 1, "REPLACE")
    if skin.bone or skin.deformed:
        obj.modifiers.new("Armature", "ARMATURE").object = armature


def _add_bones(data: bpy.types.Armature, skeleton: GameSkeleton, to_object: Matrix) -> None:
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        made: list[bpy.types.EditBone] = []
        for index, name in enumerate(skeleton.names):
            bone = data.edit_bones.new(name)
            # Blender deletes a very short bone, and rounds away the direction of a short one.
            length_m = max(skeleton.lengths_m[index], 0.1 * abs(skeleton.heads_m).max(), 0.01)
            head, axes = Vector(skeleton.heads_m[index]), Quaternion(skeleton.axes[index])
            bone.head = to_object @ head
            bone.tail = to_object @ (head + axes @ Vector((0, length_m, 0)))
            bone.align_roll(to_object @ (axes @ Vector((0, 0, 1))))
            bone.parent = made[skeleton.parents[index]] if index else None
            made.append(bone)
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")


@contextmanager
def _unkeyed_kept() -> Iterator[None]:
    """Coming back to a scene plays its animation, over any change that is not keyed yet."""
    parts = [
        Part(owner, player.action, player.action_slot.identifier)
        for owner in animated_data(bpy.context.scene)
        for player in (owner.animation_data, *playing_strips(owner.animation_data))
        if player.action and player.action_slot
    ]
    takes = [Take("Playing", parts)]
    before = read_rest(takes)
    try:
        yield
    finally:
        bpy.context.view_layer.update()
        for owner, values in read_rest(takes).items():
            restore_rest({owner: {k: v for k, v in before[owner].items() if v != values[k]}})
        bpy.context.view_layer.update()


@contextmanager
def _shown(scene: bpy.types.Scene, active: bpy.types.Object) -> Iterator[None]:
    """The glTF exporter switches the window's scene itself, so an override would not be enough."""
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    view_layer = scene.view_layers[0]
    view_layer.objects.active = active
    before = window.scene, window.view_layer
    # A view through a camera is dropped when a scene without it is shown.
    spaces = [s for area in window.screen.areas for s in area.spaces if s.type == "VIEW_3D"]
    cameras = [(space, space.camera) for space in spaces]
    regions = [r for space in spaces for r in (space.region_3d, *space.region_quadviews) if r]
    views = [(region, region.view_perspective) for region in regions]
    with bpy.context.temp_override(window=window):
        try:
            window.scene = scene
            with bpy.context.temp_override(
                scene=scene, view_layer=view_layer, active_object=active, object=active
            ):
                yield
        finally:
            window.scene, window.view_layer = before
            for space, camera in cameras:
                if space.camera != camera:
                    space.camera = camera
            for region, perspective in views:
                region.view_perspective = perspective
