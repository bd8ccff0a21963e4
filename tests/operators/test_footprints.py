"""The footprint buttons, and what follows an edit with no click at all."""

from unittest.mock import MagicMock

import bpy
import pytest

from footfall import api
from footfall.operators.footprints import catch_up, draw_footprints
from footfall.scene.footprints import is_footprint, pinned
from footfall.scene.footprints_format import FRAME_KEY
from footfall.scene.record import RECORD_KEY


@pytest.fixture
def human(extension):
    human = api.add_character("human")
    api.generate_gait(human, "walk", frames=(1, 48))
    return human


def shown():
    return list(filter(is_footprint, bpy.context.scene.objects))


def pick(obj):
    bpy.ops.object.select_all(action="DESELECT")
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    return obj


def settle():
    bpy.context.view_layer.update()
    assert catch_up() is None


def drawn():
    layout = MagicMock()
    draw_footprints(layout, bpy.context)
    return str(layout.mock_calls)


def test_blenders_own_tools_pin_one_and_it_looks_pinned(human):
    bpy.ops.footfall.show_footprints()
    pin = pick(shown()[1])
    plain = pin.data
    bpy.ops.transform.translate(value=(0.05, 0, 0))
    settle()
    assert pinned(human) == [pin]
    assert len(pin.data.vertices) > len(plain.vertices)

    bpy.ops.footfall.release_footprints()
    assert (pinned(human), pin.data) == ([], plain)
    with pytest.raises(RuntimeError, match="No pinned footprint is selected"):
        bpy.ops.footfall.release_footprints()


def test_pins_stay_when_the_rest_are_hidden_until_all_are_released(human):
    bpy.ops.footfall.show_footprints()
    assert not bpy.ops.footfall.pin_footprints.poll()
    pin = pick(shown()[1])
    bpy.ops.footfall.pin_footprints()
    pick(shown()[0])
    bpy.ops.footfall.hide_footprints()
    assert (shown(), bpy.context.active_object) == ([pin], human)
    bpy.ops.footfall.release_footprints(all=True)
    assert (shown(), len(bpy.data.collections)) == ([], 0)


@pytest.mark.parametrize("everywhere", [False, True])
def test_they_follow_a_moved_character_and_go_with_a_deleted_one(human, everywhere):
    bpy.ops.footfall.show_footprints()
    pin, loose = shown()[:2]
    pin.location.y += 0.05
    places = pin.location.x, loose.location.x + 2
    human.location.x += 2
    settle()
    assert (pin.location.x, loose.location.x) == pytest.approx(places)
    assert pinned(human) == [pin]

    pick(human)
    bpy.ops.object.delete(use_global=everywhere)
    settle()
    assert (shown(), len(bpy.data.collections)) == ([], 0)


def test_showing_needs_a_gait_with_a_record(human):
    del human.animation_data.action[RECORD_KEY]
    with pytest.raises(RuntimeError, match="Generate the gait again"):
        bpy.ops.footfall.show_footprints()
    human.animation_data_clear()
    with pytest.raises(RuntimeError, match="Generate a gait first"):
        bpy.ops.footfall.show_footprints()


def test_the_sidebar_serves_the_character_and_its_footprints(human):
    assert "footfall.show_footprints" in drawn()
    bpy.ops.footfall.show_footprints()
    assert "footfall.hide_footprints" in drawn()
    pick(shown()[1])[FRAME_KEY] += 2
    assert all(text in drawn() for text in (FRAME_KEY, "retimed", "Release All (1)"))
