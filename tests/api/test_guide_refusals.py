"""A bad guide or direction names its cause and changes nothing."""

import itertools
import math

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene import guide as guides
from footfall.scene.actions import fcurves

LINE = [(0, 0), (0, -9)]
BAD_ARGUMENTS = [
    ({"path": "Curve"}, "path must be a curve, an animated object or a list.*'Curve'"),
    ({"path": 3}, "path must be"),
    ({"path": (0, 5)}, "path must be"),
    ({"path": []}, "two points or more, and has 0"),
    ({"path": [(0, 0)]}, "two points or more, and has 1"),
    ({"path": [(0, 0), (1, math.nan)]}, r"path\[1\] must be \(x, y\).*nan"),
    ({"path": [(0, 0), (1, 10**400)]}, r"path\[1\] must be"),
    ({"path": [(0, 0), ("1", "2")]}, r"path\[1\] must be"),
    ({"path": [(0, 0, 0, 0), (1, 1)]}, r"path\[0\] must be"),
    ({"path": [(0, 0), (0, 1e9)]}, "over 100 km from the character"),
    ({"path": itertools.repeat((0, 0))}, "limit of 200,000 points"),
    ({"speed": -2}, r"To back up, key it: speed=\{1: -2\}"),
    ({"speed": {}}, "speed has no keys"),
    ({"speed": {1: 0, 30: math.nan}}, "speed at frame 30 must be a number"),
    ({"speed": {"1": 2}}, "Each frame of speed must be a number"),
    ({"speed": {math.inf: 2}}, "Each frame of speed"),
    ({"speed": [1, 2]}, "speed must be a number"),
    ({"crouch": {1: 0, 12: 3}}, "crouch at frame 12 must be a number from 0 to 1"),
    ({"freeze": "yes"}, "freeze must be"),
    ({"gait": {1: "walk", 40: "run"}}, "gait at frame 40: 'Horse' is a quadruped, and has no gait"),
    ({"gait": {1: "walk", 9: "trott"}}, "frame 9.*Did you mean 'trot'"),
    ({"gait": np.array([1, 2])}, "no gait called"),
    ({"lead": {5: "up"}}, "lead at frame 5: lead must be"),
    ({"start": "still"}, "start must be 'standing', 'moving' or None"),
    ({"end": True}, "end must be"),
    ({"arrive": 40}, "arrival frame needs a path"),
    ({"arrive": 1, "path": LINE}, "must come after the first frame, 1"),
    ({"arrive": math.nan, "path": LINE}, "arrive must be a number"),
    ({"jumps": 20}, "jumps must be a list"),
    ({"jumps": [20, 999]}, r"jumps\[1\] must be a number from 1 to 250"),
    ({"jumps": ["here"]}, r"jumps\[0\], unless it is a frame, must be"),
    ({"jumps": itertools.repeat(5)}, "over the limit of 1,000"),
    ({"look_at": "Camera"}, "look_at, unless it is an object, must be"),
    ({"look_at": (0, math.inf, 0)}, "look_at"),
    ({"only_frames": 5}, r"only_frames must be \(first, last\)"),
    ({"loop": True, "path": LINE, "speed": {1: 1, 9: 2}}, "cannot have a path or a keyed speed"),
    ({"loop": True, "gait": {1: "walk", 9: "trot"}}, "loop.*a keyed gait"),
    ({"loop": True, "tail": {1: 0, 9: 1}}, "loop.*a keyed tail"),
    ({"loop": True, "ground": "any"}, "loop.*a ground"),
    ({"loop": True, "end": "standing"}, "loop.*a standing end"),
    ({"loop": True, "only_frames": (1, 20)}, "loop.*only_frames"),
]


@pytest.fixture
def refused(horse, inventory):
    def check(cause, **options):
        before = inventory()
        with pytest.raises(api.FootfallError, match=cause):
            api.generate_gait(horse, **options)
        assert inventory() == before

    return check


def test_bad_arguments(refused):
    for options, cause in BAD_ARGUMENTS:
        refused(cause, **options)


def test_objects_that_cannot_guide(horse, refused, add_empty, add_curve):
    refused("'Horse' cannot be its own guide", path=horse)
    refused("cannot look at itself", look_at=horse)
    refused("moves with the bones of 'Horse'", path=horse.children[0])
    rider = add_empty()
    rider.parent = add_empty()
    rider.parent.parent, rider.parent.parent_type = horse, "BONE"
    rider.parent.parent_bone = horse.pose.bones[1].name
    refused("moves with the bones", path=rider)
    refused("arrival frame needs a path", path=add_empty(), arrive=20)
    curve = add_curve(LINE)
    refused("path must be", path=curve.data)
    curve.data.splines.clear()
    refused("'Curve' has no points", path=curve)
    curve.users_collection[0].objects.unlink(curve)
    refused("'Curve', has been deleted", path=curve)
    bpy.data.objects.remove(curve)
    refused("The path has been deleted", path=curve)
    refused("The look-at target has been deleted", look_at=curve)


@pytest.mark.parametrize("kind", ["BEZIER", "NURBS"])
def test_a_curve_that_is_no_number_or_far_too_large(refused, add_curve, kind):
    curve = add_curve(LINE, kind)
    curve.scale = [1e9] * 3
    refused("'Curve' is over 100 km", path=curve)
    curve.location.x = math.nan
    refused("'Curve' has a transform that is not a number", path=curve)
    curve.location.x, spline = 0, curve.data.splines[0]
    (spline.bezier_points or spline.points)[1].co.x = math.nan
    refused("'Curve' has a control point that is not a number", path=curve)


def test_an_animated_object_names_its_bad_frame(refused, add_empty):
    far = add_empty({1: (0, 0, 0), 30: (0, 1, 0), 31: (0, 1e7, 0)})
    refused("over 100 km from the character at frame 31", path=far)
    refused("at frame 31", look_at=far)


def test_bad_guide_keys(horse, refused, keyed):
    guide = guides.add_guide(horse)
    for frame, guide["footfall_gait"] in ((1, 1), (40, 11)):
        guide.keyframe_insert('["footfall_gait"]', frame=frame)
    curve = next(fcurves(guide.animation_data.action))
    refused("footfall_gait of 'Horse Guide' at frame 40: 'Horse' is a quadruped", path=guide)
    curve.keyframe_points[1].co.y = 77
    refused("is 77 at frame 40, which is no gait. Use 0 auto, 1 walk", path=guide)
    guides.remove_key(guide, "gait")
    curve = keyed([1, 1, 2], guide, '["footfall_speed"]', 0, [1, 20, 30], "CONSTANT")[1]
    curve.keyframe_points[2].co.y = math.nan
    refused("footfall_speed of 'Horse Guide' is not a number at frame 30", path=guide)
    guides.remove_key(guide, "speed")
    guide["footfall_tail"], guide["footfall_crouch"] = "long", 7.0
    refused("footfall_tail of 'Horse Guide' must be a number, not 'long'", path=guide)
    refused("footfall_crouch of 'Horse Guide' must be a number from 0 to 1", path=guide, tail=1)


def test_newer_formats(horse, refused):
    guide = guides.add_guide(horse)
    marker = guides.add_jump(guide, (0, -5))
    marker[guides.HEIGHT_KEY] = -1.0
    refused("footfall_height of 'Horse Guide Jump' must be", path=guide)
    marker[guides.JUMP_KEY] = 2
    refused("'Horse Guide Jump' has footfall_jump 2.*Update Footfall", path=guide)
    guide[guides.GUIDE_KEY] = 2
    refused("'Horse Guide' has footfall_guide 2.*Update Footfall", path=guide)
