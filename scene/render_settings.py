"""Change those of a scene's render settings that a shot names, and leave the rest."""

from __future__ import annotations

from collections.abc import Iterator

import addon_utils
import bpy

from .versions import compositor_trees, eevee_engine, set_render_format

WORKBENCH_SAMPLES = (5, 8, 11, 16, 32)
GPU_BACKENDS = ("OPTIX", "CUDA", "HIP", "METAL", "ONEAPI")
_FORMATS = {".png": ("PNG",), ".exr": ("OPEN_EXR", "OPEN_EXR_MULTILAYER")}


def set_engine(scene: bpy.types.Scene, name: str) -> None:
    if name == "cycles" and not addon_utils.check("cycles")[1]:
        addon_utils.enable("cycles", default_set=True)
    engines = {"workbench": "BLENDER_WORKBENCH", "eevee": eevee_engine(), "cycles": "CYCLES"}
    scene.render.engine = engines[name]


def set_samples(scene: bpy.types.Scene, samples: int) -> None:
    if scene.render.engine == "CYCLES":
        scene.cycles.samples = samples
    elif scene.render.engine == "BLENDER_WORKBENCH":
        nearest = min(WORKBENCH_SAMPLES, key=lambda offered: abs(offered - samples))
        scene.display.render_aa = str(nearest) if samples > 1 else "FXAA"
    else:
        scene.eevee.taa_render_samples = samples


def size_px(scene: bpy.types.Scene) -> list[int]:
    """Of the files that it writes."""
    render = scene.render
    size = [
        n * render.resolution_percentage // 100 for n in (render.resolution_x, render.resolution_y)
    ]
    if render.use_border and render.use_crop_to_border:
        low, high = (
            (render.border_min_x, render.border_min_y),
            (render.border_max_x, render.border_max_y),
        )
        size = [int(n * b) - int(n * a) for n, a, b in zip(size, low, high, strict=True)]
    return size


def set_timeless(scene: bpy.types.Scene) -> None:
    """Leave out of a file's metadata what would differ between two renders of one frame."""
    render = scene.render
    render.use_stamp_date = render.use_stamp_render_time = render.use_stamp_filename = False


def set_stills(scene: bpy.types.Scene, pattern: str) -> None:
    """Write every frame. The scene's depth, codec and layers stay if its format suits."""
    render, formats = scene.render, _FORMATS[pattern[pattern.rindex(".") :]]
    if render.image_settings.file_format not in formats:
        set_render_format(scene, formats[0])
    render.filepath = pattern.replace("{", "{{").replace("}", "}}")  # or it would be a template
    render.use_file_extension = render.use_overwrite = True
    render.use_placeholder, scene.frame_step = False, 1


def confine() -> Iterator[str]:
    """Switch off what would write other files or run the file's scripts, and say what."""
    for tree in compositor_trees():
        for node in (n for n in tree.nodes if n.type == "OUTPUT_FILE" and not n.mute):
            node.mute = True
            yield f"The compositor's '{node.name}' is skipped. For passes, use a multilayer EXR."
    for scene in (scene for scene in bpy.data.scenes if scene.render.use_freestyle):
        for layer in scene.view_layers:
            if layer.use_freestyle and layer.freestyle_settings.mode == "SCRIPT":
                layer.use_freestyle = False
                yield f"The Freestyle scripts of '{layer.name}' are not run."


def find_device(scene: bpy.types.Scene) -> Iterator[str]:
    """A scene asks for a GPU, but only the preferences say which, and a farm has none saved."""
    if scene.render.engine != "CYCLES" or scene.cycles.device != "GPU":
        return
    preferences = bpy.context.preferences.addons["cycles"].preferences
    if preferences.has_active_device():
        return
    offered = {backend for backend, *_ in preferences.get_device_types(bpy.context)}
    for backend in (backend for backend in GPU_BACKENDS if backend in offered):
        if devices := [d for d in preferences.get_devices_for_type(backend) if d.type == backend]:
            preferences.compute_device_type = backend
            for device in devices:
                device.use = True
            return
    yield "The scene asks for a GPU, and Cycles finds none here, so it renders on the CPU."
