"""Draw the manual's pictures of gaits: one stride of each, as a row of poses.

python3 scripts/environment.py auto scripts/draw_gaits.py docs/images
"""

from __future__ import annotations

import math
import sys
from pathlib import Path

import bpy
from mathutils import Matrix

from footfall import api
from footfall.scene import render, stage
from footfall.scene.units import frames_per_second

# Species, gaits across the row, poses of each, and the row's height in metres.
PICTURES = {
    "gaits.png": (
        ("horse", ("walk",), 5, 2.25),
        ("horse", ("trot",), 5, 2.3),
        ("horse", ("gallop",), 5, 2.3),
        ("lion", ("walk",), 6, 1.7),
        ("lion", ("gallop",), 6, 1.7),
        ("human", ("walk", "run"), 7, 2.25),
    ),
    "bipeds.png": (
        ("human", ("happy_walk", "tiptoe"), 7, 2.25),
        ("human", ("limp", "fast_run"), 7, 2.25),
        ("human", ("hop", "long_hop"), 6, 2.6),
    ),
}
WIDTH_M, WIDTH_PX, BORDER_M = 18.2, 1600, 0.25
PAPER, INK = (0.62, 0.64, 0.66), (0.05, 0.05, 0.05, 1.0)


def place(data: bpy.types.ID, matrix: Matrix) -> bpy.types.Object:
    obj = bpy.data.objects.new(data.name, data)
    obj.matrix_world = matrix
    bpy.context.scene.collection.objects.link(obj)
    return obj


def draw_stride(
    species: str, gait: str, poses: int, left: float, width: float, ground: float
) -> None:
    scene, armature = bpy.context.scene, api.add_character(species)
    stride = api.generate_gait(armature, gait, loop=True, in_place=True, keys_per_frame=2)
    (skin,) = armature.children
    for pose in range(poses):
        frame = stride.frames[0] + stride.stride_s * frames_per_second(scene) * pose / poses
        scene.frame_set(math.floor(frame), subframe=frame % 1)
        posed = skin.evaluated_get(bpy.context.evaluated_depsgraph_get())
        at = Matrix.Translation((left + width * (pose + 0.5) / poses, 0, ground))
        place(bpy.data.meshes.new_from_object(posed), at @ Matrix.Rotation(math.pi / 2, 4, "Z"))
    bpy.data.batch_remove([armature, skin])


def write(text: str, left: float, top: float, ink: bpy.types.Material) -> None:
    letters = bpy.data.curves.new(text, "FONT")
    letters.body, letters.size, letters.align_y = text, 0.24, "TOP"
    letters.materials.append(ink)
    place(letters, Matrix.Translation((left, -2, top)) @ Matrix.Rotation(math.pi / 2, 4, "X"))


def draw(path: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, ink = bpy.context.scene, bpy.data.materials.new("Ink")
    ink.diffuse_color = INK
    top = 0.0
    for species, gaits, poses, height in PICTURES[path.name]:
        width = WIDTH_M / len(gaits)
        for column, gait in enumerate(gaits):
            draw_stride(species, gait, poses, column * width, width, top - height)
            write(
                f"{species.title()} {gait.replace('_', ' ')}", column * width + 0.1, top - 0.1, ink
            )
        top -= height
        bpy.ops.mesh.primitive_cube_add(
            location=(0, 2, top - 0.006), scale=(2 * WIDTH_M, 0.1, 0.006)
        )
        bpy.context.object.data.materials.append(ink)

    height = BORDER_M - top
    lens = bpy.data.cameras.new("Camera")
    lens.type, lens.ortho_scale = "ORTHO", WIDTH_M + 2 * BORDER_M
    centre = Matrix.Translation((WIDTH_M / 2, -20, -height / 2))
    scene.camera = place(lens, centre @ Matrix.Rotation(math.pi / 2, 4, "X"))
    stage.light(scene)
    scene.world.color, scene.display.render_aa = PAPER, "8"
    scene.display.shading.use_world_space_lighting = False
    render.set_size(scene, (WIDTH_PX, round(WIDTH_PX * height / lens.ortho_scale)))
    scene.render.image_settings.color_mode, scene.render.image_settings.compression = "RGB", 100
    scene.render.filepath = str(path.resolve())
    bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    for name in PICTURES:
        draw(Path(sys.argv[1], name))
