"""The animator's own layer over the gait plays on, whichever action the new gait goes into."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene.actions import channelbags, fcurves
from footfall.scene.ownership import STAMP_KEY, is_edited
from footfall.scene.record import RECORD_KEY

FRAMES, LOOKS = (1, 24), (1, 9, 17, 24)


@pytest.fixture
def human(scene):
    return api.add_character("human")


def generate(human, gait="walk", **options):
    return api.generate_gait(human, gait, **{"frames": FRAMES} | options)


def push_down(animation):
    """As the button does."""
    strip = animation.nla_tracks.new().strips.new(animation.action.name, 1, animation.action)
    strip.blend_type = animation.action_blend_type
    animation.action, animation.action_blend_type = None, "REPLACE"
    return strip


def nod(human, blend):
    animation, head = human.animation_data, human.pose.bones["head"]
    animation.action = bpy.data.actions.new("Nod")
    for frame, x in ((1, 0.1), (24, 0.3)):
        head.rotation_quaternion = (blend != "ADD", x, 0, 0)
        head.keyframe_insert("rotation_quaternion", frame=frame)
    animation.action_blend_type = blend
    return animation.action


def edit(action):
    next(c for c in fcurves(action) if len(c.keyframe_points) > 9).keyframe_points[3].co.y += 0.01


HINDRANCES = {
    "untouched": lambda track: None,
    "edited": lambda track: edit(track.strips[0].action),
    "locked": lambda track: setattr(track, "lock", True),
}


@pytest.mark.parametrize(
    ("blend", "pushed", "hindrance", "new_action"),
    [
        ("COMBINE", False, "untouched", False),
        ("COMBINE", False, "edited", False),
        ("COMBINE", True, "untouched", False),
        ("COMBINE", True, "edited", False),
        ("ADD", False, "untouched", True),
        ("ADD", True, "locked", False),
        ("REPLACE", False, "edited", False),
        ("REPLACE", True, "untouched", False),
    ],
)
def test_a_layer_survives(human, evaluated, blend, pushed, hindrance, new_action):
    def layered(armature):
        push_down(armature.animation_data)
        nod(armature, blend)
        if pushed:
            push_down(armature.animation_data)

    generate(human, "run")
    plain = evaluated(human, LOOKS)
    layered(human)
    expected = evaluated(human, LOOKS)
    human.animation_data_clear()
    assert np.abs(expected - plain).max() > 0.1

    old = generate(human).action
    layered(human)
    HINDRANCES[hindrance](human.animation_data.nla_tracks[0])
    result = generate(human, "run", new_action=new_action)
    assert evaluated(human, LOOKS) == pytest.approx(expected, abs=1e-5)
    assert result.warnings == ()
    assert (result.action == old) == (hindrance == "untouched" and not new_action)
    assert human.animation_data.nla_tracks[0].strips[0].action == old
    assert generate(human).action == result.action


def test_a_layer_made_from_a_copy_of_the_gait_is_a_layer(human):
    gait, animation = generate(human).action, human.animation_data
    push_down(animation)
    layer = animation.action = gait.copy()
    next(channelbags(layer)).fcurves.clear()
    animation.action_blend_type = "COMBINE"
    assert not is_edited(human)
    assert generate(human, "run").action == gait
    assert animation.action == layer


def test_a_first_gait_goes_under_an_active_layer(human, evaluated):
    human.animation_data_create()
    layer = nod(human, "COMBINE")
    assert generate(human, frames=(11, 40)).warnings == ()
    assert human.animation_data.action == layer
    assert api.check_motion(human, frames=(11, 40)).speed_m_s > 0.5


def test_an_active_gait_says_which_layer_it_hides(human):
    human.animation_data_create()
    nod(human, "COMBINE")
    push_down(human.animation_data)
    (warning,) = generate(human).warnings
    assert "hides the layer 'Nod'" in warning.message


def test_keys_set_on_the_active_gait_count_as_an_edit_and_are_kept(human):
    assert not is_edited(human)
    old = generate(human).action
    assert not is_edited(human)
    human.pose.bones["head"].keyframe_insert("rotation_quaternion", frame=5.5)
    assert is_edited(human)
    push_down(human.animation_data)
    assert is_edited(human)
    assert generate(human, "run").action != old
    assert not is_edited(human)


def test_an_action_of_an_older_footfall_is_still_rewritten(human):
    old = generate(human).action
    del old[RECORD_KEY]
    assert set(old[STAMP_KEY]) == {"version", "serial", "name", "hash"}
    assert not is_edited(human)
    assert generate(human, "run").action == old
