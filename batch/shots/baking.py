"""The task that turns a shot into a .blend which renders by itself."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import bpy
import numpy as np

from ...errors import FootfallError, Notice
from ...scene import assets, daylight, files, framing, render, render_settings, room_camera, stage
from ...scene.camera import look_through_camera
from ...scene.objects import mesh_vertices
from ...scene.ownership import likeness
from ...scene.props import PROP_KEY
from ...scene.shadows import add_shadows
from ...scene.wall_camera import is_climbing, watch_climb
from ..jobs import ledger
from ..jobs.child import pulse, pulsing
from .animating import Animated, animate_all
from .casting import cast, named
from .shot import Shot

SIZE, VIEW = (960, 540), "three-quarter"
SAMPLES = {"eevee": 16, "cycles": 32}


def bake(shot: Shot, inputs: str, force: bool) -> ledger.Receipt:
    """Returns what `production` needs to know of it, which is also kept in its receipt."""
    if not shot.file.exists():
        raise RuntimeError(
            f"A worker cannot see '{shot.file}'. Every machine needs the shots, their inputs and "
            "their outputs on shared storage, under the same paths."
        )
    with ledger.partial_of(shot.outputs.baked) as partial:
        # Before they are read, so that a save in the meantime shows on the next run.
        beside = [path for source in shot.sources for path in assets.companions(source)]
        sources = {str(path): ledger.stamp(path) for path in (*shot.sources, *beside)}
        armatures = cast(shot)
        cast_list = animate_all(shot, armatures)
        notices = [notice for one in cast_list for notice in one.warnings]
        notices += _dress(shot, cast_list)
        for path in (*filter(None, (one.preset for one in cast_list)), *assets.files_used()):
            sources[str(path)] = sources.get(str(path)) or ledger.stamp(path)
            pulse()

        scene = bpy.context.scene
        scene.frame_set(scene.frame_start)
        contents = [stamp["sha256"] for stamp in sources.values() if stamp]
        facts = {
            "sources": sources,
            "picture": ledger.digest_of([shot.recipe, contents, _keys(cast_list), bpy.app.version]),
            "frames": [scene.frame_start, scene.frame_end],
            "fps": [scene.render.fps, scene.render.fps_base],
            "size": render_settings.size_px(scene),
            "warnings": [asdict(notice) for notice in (*notices, *assets.cautions(scene))],
            "problems": [asdict(notice) for notice in assets.problems()],
        }
        files.save_blend(partial)
        ledger.publish(partial, shot.outputs.baked, inputs, force, **facts)
    return facts


def _dress(shot: Shot, cast_list: Sequence[Animated]) -> list[Notice]:
    """Set what the shot asks for, and supply what its scene lacks."""
    scene, asked, notices = bpy.context.scene, shot.render, []
    armatures = [armature for one in cast_list for armature in one.armatures]
    engine = asked.get("engine", None if shot.scene else "workbench")
    if not shot.scene:
        stage.light(scene)
        render_settings.set_timeless(scene)
        asked = {"size": SIZE, "samples": SAMPLES.get(engine), **asked}
    if engine:
        render_settings.set_engine(scene, engine)
    if asked.get("samples"):
        render_settings.set_samples(scene, asked["samples"])
    if "size" in asked:
        render.set_size(scene, asked["size"])
    _set_output(shot)

    is_lit = scene.render.engine == "BLENDER_WORKBENCH"
    tracks, wall_rad, has_own_light = None, None, bool(shot.scene)
    if "camera" in asked:
        _use_camera(asked["camera"])
    elif "view" in asked or not (scene.camera or any(m.camera for m in scene.timeline_markers)):
        pairs = zip(shot.characters, cast_list, strict=True)
        climbers = [one.armatures[0] for character, one in pairs if character.climbs]
        subjects = list(dict.fromkeys(climbers + armatures)) or framing.characters_in(scene)
        if not subjects:
            raise FootfallError("Its scene has no camera, nor a character for one to follow.")
        tracks = pulsing(framing.read_tracks(subjects))
        ground = cast_list[0].ground if cast_list else None
        if climbers or is_climbing(subjects[0], tracks):
            wall_rad = watch_climb(subjects, tracks, asked.get("view", VIEW))
        elif "view" not in asked and any(character.tasks for character in shot.characters):
            room_camera.watch(subjects, tracks)
        else:
            framing.follow(subjects, tracks, asked.get("view", VIEW), ground)
        _unbind_cameras()
        look_through_camera()
    if tracks and not shot.scene:
        props = [scene.objects[prop["name"]] for prop in shot.props]
        visited = np.concatenate([tracks.corners.reshape(-1, 3), *map(mesh_vertices, props)])
        floor = stage.add_floor(armatures, visited)
        ramps = [one.ground for one in cast_list if one.ground]  # with no scene, each is a mesh
        floor.location.z = min([floor.location.z, *(mesh_vertices(r)[:, 2].min() for r in ramps)])
        if is_lit:
            skins = [skin for armature in armatures for skin in stage.skins(armature)]
            skins += [obj for obj in scene.objects if PROP_KEY in obj and obj not in ramps]
            skins += [prop for prop in props if prop not in ramps]
            add_shadows(skins, [floor, *ramps], stage.TILE_SHADOW)
        else:
            daylight.add_daylight(scene)
    elif not is_lit and daylight.is_dark(scene):
        daylight.add_daylight(scene)
        has_own_light = False
        notices.append(Notice("no_light", None, "The scene has no light, so daylight is added."))
    if wall_rad is not None and not has_own_light:
        stage.turn_light(scene, wall_rad)
    return notices


def _set_output(shot: Shot) -> None:
    scene, outputs = bpy.context.scene, shot.outputs
    if scene.render.use_multiview:
        raise FootfallError("Its scene is stereoscopic. Turn that off, and make a shot an eye.")
    width, height = render_settings.size_px(scene)
    if outputs.movie and (width % 2 or height % 2):
        raise FootfallError(
            f"render: an MP4 needs an even width and height, and the scene's are {width} by "
            f"{height}. Give a size."
        )
    relative = Path(os.path.relpath(outputs.stills, outputs.baked.parent))
    render_settings.set_stills(scene, f"//{relative.as_posix()}")


def _use_camera(name: str) -> None:
    scene = bpy.context.scene
    try:
        scene.camera = named(name, [obj for obj in scene.objects if obj.type == "CAMERA"])
    except FootfallError as error:
        raise FootfallError(f"render: camera: {error}") from None
    _unbind_cameras()


def _unbind_cameras() -> None:
    for marker in bpy.context.scene.timeline_markers:
        marker.camera = None


def _keys(cast_list: Sequence[Animated]) -> list[str]:
    """So that frames are not kept beside those of a Footfall that moves differently."""
    animations = [armature.animation_data for one in cast_list for armature in one.armatures]
    actions = [animation.action for animation in animations if animation and animation.action]
    return list(map(likeness, actions))
