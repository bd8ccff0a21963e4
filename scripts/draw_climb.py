"""Draw the manual's picture of a climb: moments from the side and from behind, and four grips.

python3 scripts/environment.py auto scripts/draw_climb.py docs/images
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from draw_gaits import PAPER
from mathutils import Vector

from footfall import api
from footfall.physics.climbing.shapes import SHAPES
from footfall.scene import render, stage

BODY_PX, GRIP_PX, MOMENTS = (200, 330), (400, 260), 8


def view(at: Vector, way: tuple[float, ...], size_m: float, size_px: tuple[int, int]) -> np.ndarray:
    scene, back = bpy.context.scene, Vector(way).normalized()
    scene.camera.location, scene.camera.data.ortho_scale = at + 4 * back, size_m
    scene.camera.rotation_euler = back.to_track_quat("Z", "Y").to_euler()
    render.set_size(scene, size_px)
    with tempfile.TemporaryDirectory() as scratch:
        scene.render.filepath = str(Path(scratch, "view.png"))
        bpy.ops.render.render(write_still=True)
        return np.reshape(bpy.data.images.load(scene.render.filepath).pixels, (*size_px[::-1], 4))


def draw(path: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, human = bpy.context.scene, api.add_character("human")
    result, bones = api.climb(human, api.add_wall(seed=2)), human.pose.bones
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    stage.light(scene)
    scene.camera.data.type, scene.world.color, scene.display.render_aa = "ORTHO", PAPER, "8"
    scene.display.shading.use_world_space_lighting = False
    bodies, grips = [], []
    for number, frame in enumerate(np.linspace(75, result.frames[1], MOMENTS)):
        scene.frame_set(round(frame))
        way = (1, 0.1, 0) if number % 2 else (0.5, 1, 0.05)
        bodies.append(view(bones["pelvis"].head + Vector((0, 0, 0.15)), way, 2.6, BODY_PX))
    reaches = [move for move in result.moves if move.limb.endswith("hand")]
    for shape in SHAPES:
        move = next((move for move in reaches if move.hold.lower().endswith(shape)), reaches[-1])
        scene.frame_set(move.last_frame + 15)
        knuckle = bones[f"middle_1.{move.limb[0].upper()}"].head
        grips.append(
            view(knuckle, (0.9 if move.limb == "left hand" else -0.9, 0.6, 0.3), 0.36, GRIP_PX)
        )
    pixels = np.vstack([np.hstack(grips), np.hstack(bodies)])
    sheet = bpy.data.images.new("Sheet", pixels.shape[1], pixels.shape[0])
    sheet.pixels = pixels.ravel()
    sheet.save(filepath=str(path.resolve()), quality=100)


if __name__ == "__main__":
    draw(Path(sys.argv[1], "climb.png"))
