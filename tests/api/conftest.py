import numpy as np
import pytest

from footfall import api


@pytest.fixture
def horse(scene):
    return api.add_character("horse")


@pytest.fixture(scope="session")
def evaluated():
    """Every bone's world matrix (frames, bones, 4, 4), as Blender evaluates it."""
    import bpy

    def read(armature, frames):
        poses = []
        for frame in frames:
            bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
            poses.append([np.array(armature.matrix_world @ b.matrix) for b in armature.pose.bones])
        return np.array(poses)

    return read


@pytest.fixture(scope="session")
def reopen():
    import bpy

    def save_and_open(path):
        bpy.ops.wm.save_as_mainfile(filepath=str(path))
        bpy.ops.wm.open_mainfile(filepath=str(path))
        return next(obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE")

    return save_and_open


@pytest.fixture(scope="session")
def twin():
    """The curve for the same channel in the action that the object now plays."""
    from footfall.scene.actions import fcurves

    def find(obj, curve):
        own = fcurves(obj.animation_data.action, obj.animation_data.action_slot)
        channel = curve.data_path, curve.array_index
        return next(c for c in own if (c.data_path, c.array_index) == channel)

    return find


@pytest.fixture(scope="session")
def quarters():
    """A curve's values on every quarter frame from `first` to `last`."""
    return lambda curve, first, last: np.array(
        [curve.evaluate(frame) for frame in np.arange(first, last + 0.01, 0.25)]
    )


@pytest.fixture(scope="session")
def inventory():
    """The file's data-blocks, their users, and the playhead."""
    import bpy

    def take():
        kinds = ("objects", "curves", "meshes", "scenes", "actions", "collections", "shape_keys")
        blocks = [(one.name, one.users) for kind in kinds for one in getattr(bpy.data, kind)]
        return blocks, bpy.context.scene.frame_current_final

    return take


@pytest.fixture
def add_empty(scene):
    """An empty, with linear location keys from {frame: place}."""
    import bpy

    from footfall.scene.actions import fcurves

    def add(places=None):
        obj = bpy.data.objects.new("Empty", None)
        scene.collection.objects.link(obj)
        for frame, obj.location in (places or {}).items():
            obj.keyframe_insert("location", frame=frame)
        for curve in fcurves(obj.animation_data.action) if places else ():
            for point in curve.keyframe_points:
                point.interpolation = "LINEAR"
        return obj

    return add


@pytest.fixture
def add_curve(scene):
    """A curve of one spline with these control points."""
    import bpy

    def add(points, kind="BEZIER", cyclic=False):
        obj = bpy.data.objects.new("Curve", bpy.data.curves.new("Curve", "CURVE"))
        scene.collection.objects.link(obj)
        obj.data.dimensions = "3D"
        spline = obj.data.splines.new(kind)
        controls = spline.bezier_points if kind == "BEZIER" else spline.points
        controls.add(len(points) - 1)
        spline.use_cyclic_u = cyclic
        for control, point in zip(controls, points, strict=True):
            control.co = (*point, 0)[:3] if kind == "BEZIER" else (*(*point, 0)[:3], 1)
            if kind == "BEZIER":
                control.handle_left_type = control.handle_right_type = "AUTO"
        spline.use_endpoint_u, spline.order_u = not cyclic, 4
        return obj

    return add


@pytest.fixture
def add_terrain(scene):
    """A grid whose heights are `height(x, y)`. Faces with a corner at NaN are left out."""
    import bpy

    def add(height, xs=None, ys=None):
        xs, ys = (np.linspace(-20, 20, 81) if axis is None else axis for axis in (xs, ys))
        x, y = np.meshgrid(xs, ys, indexing="ij")
        points = np.dstack([x, y, height(x, y) + 0 * x]).reshape(-1, 3)
        firsts = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
        faces = firsts + np.array([0, len(ys), len(ys) + 1, 1])
        faces = faces[np.isfinite(points[faces, 2]).all(axis=1)]
        obj = bpy.data.objects.new("Terrain", bpy.data.meshes.new("Terrain"))
        obj.data.from_pydata(np.nan_to_num(points).tolist(), [], faces.tolist())
        scene.collection.objects.link(obj)
        return obj

    return add
