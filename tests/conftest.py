"""Fixtures for every test. bpy is imported only by the tests that ask for it."""

from __future__ import annotations

import importlib.util
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    import bpy

SHARED = Path(__file__).resolve().parents[2] / "shared"


def _load(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


rigify_rig = _load(Path(__file__).with_name("rigify_rigs.py")).rigify_rig
made_rig = _load(Path(__file__).with_name("made_rigs.py")).made_rig
_hand = _load(Path(__file__).parents[1] / "benchmarks" / "synthetic_hand.py")


@pytest.fixture(scope="session")
def hand() -> ModuleType:
    """Makes seeded, synthetic touch recordings."""
    return _hand


@pytest.fixture(scope="session")
def measure_climb():
    """Measures a keyed climb on the deformed skin."""
    return _load(Path(__file__).parents[1] / "benchmarks" / "climb_measures.py").measure


@pytest.fixture
def scene() -> bpy.types.Scene:
    """A fresh, empty factory scene."""
    import bpy

    bpy.ops.wm.read_factory_settings(use_empty=True)
    return bpy.context.scene


@pytest.fixture(scope="session")
def shared() -> Path:
    """The folder of outside data and tools that may stand beside the checkout."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the reference data in ../shared, which is not part of the repository")
    return SHARED


@pytest.fixture(scope="session")
def soles(shared: Path) -> ModuleType:
    """An independent measure of feet, taken from the deformed mesh."""
    path = shared / "tools" / "soles.py"
    if not path.is_file():
        pytest.skip("needs ../shared/tools/soles.py, which is not part of the repository")
    return _load(path)


@pytest.fixture(scope="session")
def answers(shared: Path) -> dict:
    """What each of the outside rigs is, by file name."""
    return json.loads((shared / "data" / "rigs" / "answers.json").read_text(encoding="utf-8"))


@pytest.fixture
def sample_rig(scene, shared, answers, soles):
    """Import an outside rig by its file's name, at life size and with its soles at z = 0."""
    import bpy

    def load(name):
        name = next(file for file in answers if file.startswith(name))
        path, before = str(shared / "data" / "rigs" / name), set(scene.objects)
        if name.endswith(".fbx"):
            bpy.ops.import_scene.fbx(filepath=path)
        else:
            bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True)
        added = set(scene.objects) - before
        armature = next(obj for obj in added if obj.type == "ARMATURE")
        heights = soles.rest_vertices(armature)[:, 2]
        factor = answers[name]["life_size_m"] / (heights.max() - heights.min())
        for top in (obj for obj in added if obj.parent is None):
            top.location.z -= heights.min()
            top.location *= factor
            top.scale *= factor
        bpy.context.view_layer.update()
        return armature

    return load


@pytest.fixture
def extension(
    scene: bpy.types.Scene, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> Iterator[None]:
    """Footfall registered in a fresh scene, with a scratch folder for the user's presets."""
    import footfall

    profile = tmp_path / "profile"
    profile.mkdir()
    monkeypatch.setenv("BLENDER_USER_RESOURCES", str(profile))
    footfall.register()
    yield
    footfall.unregister()  # bpy 4.5 hangs at exit while an operator is registered


@pytest.fixture(scope="session")
def keyed():
    """Key an object's channel on these frames, making an empty to hold it if none is given."""
    import bpy

    from footfall.scene.actions import fcurves

    def key(values, obj=None, path="rotation_euler", index=0, frames=None, interpolation="BEZIER"):
        if obj is None:
            obj = bpy.data.objects.new("Prop", None)
            bpy.context.scene.collection.objects.link(obj)
            bpy.context.view_layer.objects.active = obj
        frames = list(range(len(values)) if frames is None else frames)
        is_array = hasattr(obj.path_resolve(path), "__len__")
        obj.keyframe_insert(path, index=index if is_array else -1, frame=frames[0])
        own = fcurves(obj.animation_data.action, obj.animation_data.action_slot)
        curve = next(c for c in own if (c.data_path, c.array_index) == (path, index))
        curve.keyframe_points.add(len(values) - 1)
        for point, frame, value in zip(curve.keyframe_points, frames, values, strict=True):
            point.co, point.interpolation = (frame, value), interpolation
            point.handle_left_type = point.handle_right_type = "AUTO_CLAMPED"
        curve.update()
        return obj, curve

    return key


@pytest.fixture(scope="session")
def kochanek_bartels():
    """The spline as Thalmann's chapter writes it, V = T H C, with each convention's spacing."""
    import numpy as np

    hermite = np.array([[2, -2, 1, 1], [-3, 3, -2, -1], [0, 0, 1, 0], [1, 0, 0, 0]])

    def spline(times, points, tcb, at, convention="kochanek", cyclic=False):
        tcb, last = np.broadcast_to(tcb, (len(times), 3)), len(times) - 1
        rises, spans = np.diff(points), np.diff(times)

        def tangents(i):
            """Source and destination, each for its own segment's parameter from 0 to 1."""
            t, c, b = tcb[i]
            before, after = (
                ((i - 1) % last, i % last) if cyclic else (max(i - 1, 0), min(i, last - 1))
            )
            d0, d1, h0, h1 = rises[before], rises[after], spans[before], spans[after]
            if convention == "fbx":
                d0, d1, scale = d0 / h0, d1 / h1, 1
                if not cyclic and i in (0, last):
                    d0, d1 = (0, 2 * d1) if i == 0 else (2 * d0, 0)
            else:
                scale = 2 / (h0 + h1)
            source = (1 - t) * ((1 + c) * (1 - b) * d1 + (1 - c) * (1 + b) * d0) / 2
            destination = (1 - t) * ((1 - c) * (1 - b) * d1 + (1 + c) * (1 + b) * d0) / 2
            return source * scale * h0, destination * scale * h1

        values = []
        for time in at:
            i = min(np.searchsorted(times, time, side="right") - 1, last - 1)
            controls = [points[i], points[i + 1], tangents(i)[1], tangents(i + 1)[0]]
            values.append(
                ((time - times[i]) / spans[i]) ** np.arange(3, -1, -1) @ hermite @ controls
            )
        return np.array(values)

    return spline


@pytest.fixture(scope="session")
def stored():
    """Each key's (T, C, B), "custom", or None for an ordinary key."""
    from footfall.scene.tcb_spline import Spline

    def read(curve):
        spline = Spline.read(curve)
        keys = zip(spline.is_tcb, spline.marks.custom, spline.marks.tcb.T.round(4), strict=True)
        return [
            ("custom" if custom else tuple(tcb.tolist())) if on else None
            for on, custom, tcb in keys
        ]

    return read
