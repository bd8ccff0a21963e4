"""Draw the manual's picture of the bar scene: one frame of each step of its plan.

python3 scripts/environment.py auto scripts/draw_tasks.py docs/images
"""

from __future__ import annotations

import sys
from pathlib import Path

import bpy
from draw_gaits import INK, PAPER, place, write
from mathutils import Matrix, Vector

from footfall import api
from footfall.batch.shots.props import add_prop
from footfall.scene import render, stage

# For each step: the share of it that is shown, the turn of the view, and the props that are drawn.
VIEWS = (
    (0.45, 1.2, ("CHAIR",)),
    (0.6, 3.0, ()),
    (0.5, 3.0, ("BAR", "GLASS")),
    (0.62, 0.2, ("GLASS",)),
    (0.5, 0.2, ("TABLE", "GLASS")),
)
LEFTS_M, WIDTH_M, HEIGHT_M, WIDTH_PX = (0, 1.6, 3.3, 5.6, 7.7), 10.2, 2.7, 1600


def draw(path: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, ink = bpy.context.scene, bpy.data.materials.new("Ink")
    ink.diffuse_color = INK
    add_prop("CHAIR", "chair", (0, 0))
    add_prop("BAR", "counter", (-2.9, -0.8), 90, size=(1.0, 0.6, 1.05))
    add_prop("GLASS", "glass", (-2.75, -1.1, 1.05))
    add_prop("TABLE", "table", (0.9, -2.1), 90)
    human = api.add_character("human")
    steps, cast = api.run_tasks(human, "put GLASS on TABLE").steps, list(scene.objects)
    for step, left, (share, turn, props) in zip(steps, LEFTS_M, VIEWS, strict=True):
        scene.frame_set(round(step.first_frame + share * (step.last_frame - step.first_frame)))
        graph, hips = bpy.context.evaluated_depsgraph_get(), human.pose.bones["pelvis"].head
        view = Matrix.Translation((left + 0.6, 0, 0)) @ Matrix.Rotation(turn, 4, "Z")
        view @= Matrix.Translation(-Vector((hips.x, hips.y, 0)))
        for obj in (*human.children, *(scene.objects[name] for name in props)):
            posed = obj.evaluated_get(graph)
            place(bpy.data.meshes.new_from_object(posed), view @ posed.matrix_world)
        write(str(step), left, 2.2, ink)
    bpy.data.batch_remove(cast)
    for letters in bpy.data.curves:
        letters.size *= 0.8

    lens = bpy.data.cameras.new("Camera")
    lens.type, lens.ortho_scale = "ORTHO", WIDTH_M
    middle = Matrix.Translation((WIDTH_M / 2 - 0.2, 0, 0.85)) @ Matrix.Rotation(1.45, 4, "X")
    scene.camera = place(lens, middle @ Matrix.Translation((0, 0, 20)))
    stage.light(scene)
    scene.world.color, scene.display.render_aa = PAPER, "8"
    scene.display.shading.use_world_space_lighting = False
    render.set_size(scene, (WIDTH_PX, 2 * round(WIDTH_PX * HEIGHT_M / WIDTH_M / 2)))
    scene.render.image_settings.color_mode, scene.render.image_settings.compression = "RGB", 100
    scene.render.filepath = str(path.resolve())
    bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    draw(Path(sys.argv[1], "tasks.png"))
