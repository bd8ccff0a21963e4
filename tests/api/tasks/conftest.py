import bpy  # before bmesh and mathutils, which it provides

# isort: split
import bmesh
import numpy as np
import pytest
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from footfall import api
from footfall.batch.shots.props import add_prop

RAYS = (Vector((0.1, 0.2, 1)), Vector((1, 0.13, -0.2)), Vector((-0.2, -1, -0.1)))


def vertices(obj):
    posed = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    local = np.empty((len(posed.data.vertices), 3), np.float32)
    posed.data.vertices.foreach_get("co", local.ravel())
    matrix = np.array(posed.matrix_world)
    return local @ matrix[:3, :3].T + matrix[:3, 3]


class Solid:
    """A closed mesh as it is on this frame. A hollow one is `filled` to its convex hull."""

    def __init__(self, name, *, filled=False):
        obj = bpy.data.objects[name]
        self.points = vertices(obj)
        faces = [face.vertices[:] for face in obj.data.polygons]
        self.tree = BVHTree.FromPolygons(self.points.tolist(), faces)
        if filled:
            hull = bmesh.new()
            bmesh.ops.convex_hull(hull, input=[hull.verts.new(p) for p in self.points.tolist()])
            hull.normal_update()
            self.tree = BVHTree.FromBMesh(hull)
            hull.free()

    def gap(self, points):
        return min(self.tree.find_nearest(point)[3] for point in points.tolist())

    def depth(self, points):
        """How far the deepest of these is inside it."""
        boxed = ((points > self.points.min(0)) & (points < self.points.max(0))).all(axis=1)
        inside = (point for point in points[boxed].tolist() if self._holds(point))
        return max((self.tree.find_nearest(point)[3] for point in inside), default=0.0)

    def _holds(self, point):
        normals = (self.tree.ray_cast(point, ray)[1] for ray in RAYS)
        return all(n is not None and n.dot(ray) > 0 for n, ray in zip(normals, RAYS, strict=True))


class Watch:
    """What Blender plays."""

    vertices = staticmethod(vertices)
    solid = Solid

    @staticmethod
    def skin(armature):
        meshes = (o for o in bpy.context.scene.objects if o.type == "MESH")
        return np.vstack([vertices(mesh) for mesh in meshes if mesh.find_armature() == armature])

    @staticmethod
    def each(frames, step=1):
        """Go to each frame from the first to the last."""
        for frame in np.arange(frames[0], frames[1] + step / 2, step):
            bpy.context.scene.frame_set(int(frame // 1), subframe=float(frame % 1))
            yield frame

    def track(self, name, frames, step=1):
        return np.array([vertices(bpy.data.objects[name]) for _ in self.each(frames, step)])

    def joint(self, armature, bone, frames):
        head = armature.pose.bones[bone].head
        return np.array([armature.matrix_world @ head for _ in self.each(frames)])

    def deepest(self, armature, name, frames, step=3):
        return max(Solid(name).depth(self.skin(armature)) for _ in self.each(frames, step))


@pytest.fixture(scope="session")
def watch():
    return Watch()


@pytest.fixture
def prop(scene):
    return add_prop


@pytest.fixture
def human(scene):
    return api.add_character("human")


@pytest.fixture
def bar(prop):
    """A character at the origin is on the chair."""
    prop("CHAIR", "chair", (0, 0))
    prop("BAR", "counter", (-2.9, -0.8), 90)
    prop("GLASS", "glass", (-2.75, -1.1, 1.05), mass_kg=0.3)
    prop("BOTTLE", "bottle", (-2.85, -0.2, 1.05))
    prop("TABLE", "table", (0.9, -2.1), 90)


@pytest.fixture(scope="session")
def span():
    """The frames of the first step whose words begin so."""

    def frames(result, words):
        step = next(step for step in result.steps if step.startswith(words))
        return step.first_frame, step.last_frame

    return frames
