"""The list of commands, Run Tasks, and saving them in a shot."""

import tomllib

import bpy
import pytest

from footfall import api
from footfall.batch.shots.props import add_prop
from footfall.batch.shots.reading import read_shot
from footfall.operators.cast import active_character
from footfall.operators.tasks.rows import RELATIONS, SOURCES, VERBS
from footfall.operators.tasks.run import last_run
from footfall.operators.tasks.script import list_script
from footfall.scene.actions import fcurves

ops = bpy.ops.footfall


@pytest.fixture
def human(extension, scene):
    scene.frame_end = 10
    add_prop("TABLE", "table", (0, -2))
    add_prop("GLASS", "glass", (0, -1.75, 0.75))
    return api.add_character("human")


def add(verb, **fields):
    ops.add_task()
    row = active_character(bpy.context).footfall.task_rows[-1]
    for field, value in {"verb": verb, **fields}.items():
        is_object = row.bl_rna.properties[field].type == "POINTER"
        setattr(row, field, bpy.data.objects[value] if is_object else value)
    return row


def test_stored_numbers_never_change():
    verbs = ["go", "turn", "look", "wait", "pick", "put", "place", "sit", "stand", "say"]
    for items, names in (
        (VERBS, verbs),
        (RELATIONS, ["against", "coplanar", "fits"]),
        (SOURCES, ["LIST", "TEXT"]),
    ):
        assert [(item[-1], item[0]) for item in items][: len(names)] == list(enumerate(names))


def test_the_list_is_a_script_that_follows_renaming_moving_and_saving(human, tmp_path):
    add("go", target="TABLE", gait="fast_run", use_seconds=True, seconds=1.1)
    add("say", text='A "big" one', cues="//hi.json", overlaps=True, target="TABLE")
    add("place", target="GLASS").first.other = bpy.data.objects["TABLE"]
    add("stand")
    ops.remove_task()
    add("wait", until_who="GLASS", until_where="TABLE", use_at_frame=True, at_frame=9)
    ops.move_task(by=-1)
    bpy.data.objects["GLASS"].name = "Glass on Stand"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "bar.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "bar.blend"))
    ops.copy_tasks()
    settings = bpy.data.objects["Human"].footfall
    assert settings.task_text.as_string() == list_script(settings)
    assert list_script(settings).splitlines() == [
        "fast run to TABLE in 1.1 s",
        'meanwhile say "A ""big"" one" using "hi.json"',
        'wait at frame 9 until "Glass on Stand" arrives at TABLE',
        'place "Glass on Stand" so (bottom against TABLE.top)',
    ]


def test_a_row_that_lacks_its_object_is_refused_by_number(human):
    add("wait")
    row, glass = add("pick"), bpy.data.objects["GLASS"]
    with pytest.raises(RuntimeError, match="Line 2: 'Object' is empty"):
        ops.run_tasks()
    row.target = glass
    bpy.context.scene.collection.objects.unlink(glass)
    with pytest.raises(RuntimeError, match="Line 2: 'GLASS' has been deleted"):
        ops.run_tasks()
    assert not bpy.data.actions and bpy.context.scene.frame_end == 10


def test_the_plan_is_listed_until_the_character_plays_something_else(human, scene):
    add("pick", target="GLASS")
    assert ops.run_tasks() == {"FINISHED"}
    plan = human.footfall.task_plan
    assert [(step.name, step.implied) for step in plan] == [
        ("walk to TABLE", True),
        ("pick up GLASS", False),
    ]
    assert scene.frame_end == human.animation_data.action.frame_range[1]
    human.footfall.task_step = 1
    assert scene.frame_current == plan[1].frame > 1
    assert last_run(human)
    api.generate_gait(human, frames=(1, 5))
    assert not last_run(human)


def test_a_saved_shot_has_the_tasks_or_else_their_edited_keys(human, tmp_path):
    def saved():
        ops.save_shot(filepath=str(tmp_path / "bar.toml"))
        read_shot(tmp_path / "bar.toml")
        return tomllib.loads((tmp_path / "bar.toml").read_text("utf-8"))["character"][0]

    add("say", text="Hi")
    human.footfall.seed = 3
    written = {"object": "Human", "seed": 3, "tasks": 'say "Hi"\n'}
    assert saved() == written
    ops.run_tasks()
    assert saved() == written
    next(iter(fcurves(human.animation_data.action))).keyframe_points[0].co.y += 0.1
    assert saved() == {"object": "Human", "generate": False}
