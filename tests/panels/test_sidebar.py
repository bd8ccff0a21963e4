"""The sidebar's logic. The bpy wheel has no window to draw it in."""

from __future__ import annotations

import subprocess
import sys
from operator import attrgetter
from types import SimpleNamespace

import bpy
import pytest

import footfall
from footfall import api
from footfall.operators.perform import live
from footfall.operators.tasks.rows import VERBS
from footfall.panels import climb, direct, dynamic, gait, perform, tasks
from footfall.panels.base import wrap
from footfall.panels.check import segments
from footfall.physics.climbing import engine
from footfall.scene.guide import GUIDE_KEYS, data_path


def test_controls_appear_only_for_a_character(extension: None) -> None:
    panel = bpy.types.FOOTFALL_PT_check
    assert not panel.poll(bpy.context)
    bpy.ops.object.armature_add()
    assert not panel.poll(bpy.context)
    human = api.add_character("human")
    bpy.context.view_layer.objects.active = human.children[0]
    assert panel.poll(bpy.context)


class Layout:
    """Stands in for Blender's, and checks each property, operator and icon that is drawn."""

    def __init__(self) -> None:
        self.drawn: list[str] = []

    def __getattr__(self, function: str):
        def call(*arguments, **keywords):
            known = bpy.types.UILayout.bl_rna.functions[function].parameters
            assert set(keywords) <= set(known.keys())
            assert "icon" not in keywords or keywords["icon"] in known["icon"].enum_items
            if function.startswith("prop"):
                arguments[0].path_resolve(arguments[1])
                self.drawn.append(arguments[1])
            elif function == "template_list":
                self.draw_list(*arguments)
            elif function.startswith("operator"):
                attrgetter(arguments[0])(bpy.ops).get_rna_type()
            return self

        return call

    def draw_list(self, kind, _name, owner, items, active_owner, active) -> None:
        active_owner.path_resolve(active)
        for index, item in enumerate(getattr(owner, items)):
            draw = getattr(bpy.types, kind).draw_item
            draw(None, bpy.context, self, owner, item, 0, active_owner, active, index)


def test_each_control_is_drawn_once_from_the_character_or_the_guide(extension, monkeypatch) -> None:
    for module in (gait, direct):
        monkeypatch.setattr(module, "paragraph", lambda *_: None)
    horse = api.add_character("horse")
    bpy.ops.object.empty_add()
    horse.footfall.look_at = bpy.context.active_object

    def drawn() -> list[str]:
        layout = Layout()
        for name in ("gait", "direct", "footprints", "range", "style", "keyframes", "advanced"):
            panel = getattr(bpy.types, f"FOOTFALL_PT_{name}")
            panel.draw(SimpleNamespace(layout=layout, bl_label=panel.bl_label), bpy.context)
        return layout.drawn

    keys = [key for key in GUIDE_KEYS if key != "limp"]  # a biped's alone
    assert set(map(drawn().count, keys)) == {1}
    bpy.ops.footfall.add_guide()
    for key in keys:
        bpy.ops.footfall.move_to_guide(key=key)
    bpy.ops.footfall.add_jump()
    assert set(drawn()) >= {*map(data_path, keys), '["footfall_height"]'}
    bpy.ops.object.delete()
    assert not set(drawn()) & set(GUIDE_KEYS)


def test_a_biped_has_limp_and_perform_through_a_run(extension, monkeypatch) -> None:
    monkeypatch.setattr(perform, "paragraph", lambda *_: None)
    api.add_character("human").footfall.gait = "limp"
    layout = Layout()
    bpy.types.FOOTFALL_PT_gait.draw(SimpleNamespace(layout=layout), bpy.context)
    assert {"limp", "strike"} <= set(layout.drawn)
    for click, asks in ((live.tick, True), (bpy.ops.footfall.perform, False), (live.stop, True)):
        click()
        layout = Layout()
        bpy.types.FOOTFALL_PT_perform.draw(SimpleNamespace(layout=layout), bpy.context)
        assert ("network" in layout.drawn) == asks


def test_the_dynamic_walk_panels_draw_every_choice_for_a_biped_alone(extension, monkeypatch):
    monkeypatch.setattr(dynamic, "paragraph", lambda *_: None)
    api.add_character("horse")
    assert not dynamic.FOOTFALL_PT_dynamic.poll(bpy.context)
    settings, layout = api.add_character("human").footfall, Layout()
    bpy.ops.footfall.add_push()
    bpy.ops.footfall.dynamic_walk(steps=1)
    for panel in dynamic.CLASSES:
        assert panel.poll(bpy.context)
        panel.draw(SimpleNamespace(layout=layout), bpy.context)
    stored = {rna.identifier for rna in settings.bl_rna.properties if not rna.is_hidden}
    choices = {name for name in stored if name.startswith("walk_")} - {"walk_pushes"}
    assert set(layout.drawn) == choices | {"frame", "speed_m_s"}


def test_the_climb_panel_draws_for_a_biped_and_says_when_mujoco_is_missing(extension, monkeypatch):
    said, layout, panel = [], Layout(), climb.FOOTFALL_PT_climb
    monkeypatch.setattr(climb, "paragraph", lambda _layout, _context, text, _: said.append(text))
    api.add_character("horse")
    assert not panel.poll(bpy.context)
    api.add_character("human")
    assert panel.poll(bpy.context)
    for draw in (panel.draw, climb.draw_add_menu):
        draw(SimpleNamespace(layout=layout), bpy.context)
    assert (layout.drawn, said) == (["climb_holds", "climb_seed"], [])
    monkeypatch.setattr(engine, "find_spec", lambda _: None)
    panel.draw(SimpleNamespace(layout=layout), bpy.context)
    assert said == [engine.missing_engine()]


def test_every_field_of_a_task_is_drawn_for_some_verb(extension, monkeypatch):
    monkeypatch.setattr(tasks, "paragraph", lambda *_: None)
    settings, layout = api.add_character("human").footfall, Layout()

    def draw() -> None:
        for panel in (tasks.FOOTFALL_PT_tasks, tasks.FOOTFALL_PT_task_timing):
            if panel.poll(bpy.context):
                panel.draw(SimpleNamespace(layout=layout), bpy.context)

    draw()
    bpy.ops.footfall.add_task()
    row = settings.task_rows[0]
    row.when_who = row.until_who = bpy.data.objects.new("Car", None)
    for row.verb, *_ in VERBS:
        draw()
    fields = {rna.identifier for one in (row, row.first) for rna in one.bl_rna.properties}
    assert fields - set(layout.drawn) == {"rna_type", "name", "first", "second", "third"}

    settings.task_source, settings.task_text = "TEXT", bpy.data.texts.new("Tasks")
    settings.task_text.write("wait 0.2")
    draw()
    assert not tasks.FOOTFALL_PT_plan.poll(bpy.context)
    bpy.ops.footfall.run_tasks()
    assert tasks.FOOTFALL_PT_plan.poll(bpy.context)
    tasks.FOOTFALL_PT_plan.draw(SimpleNamespace(layout=layout), bpy.context)


def test_disabling_leaves_nothing_behind(extension: None) -> None:
    footfall.unregister()
    try:
        assert not [name for name in dir(bpy.types) if name.startswith("FOOTFALL")]
        assert not hasattr(bpy.types.Object, "footfall")
        assert not bpy.types.VIEW3D_MT_armature_add.is_extended()
        assert not bpy.types.VIEW3D_MT_mesh_add.is_extended()
        assert not hasattr(bpy.types.Scene, "footfall_clean")
        assert not bpy.types.GRAPH_MT_key.is_extended()
        assert not bpy.utils.preset_paths("footfall")
        handlers = [h for event in bpy.app.handlers if isinstance(event, list) for h in event]
        assert not [h for h in handlers if h.__module__.startswith("footfall")]
    finally:
        footfall.register()


def test_every_property_has_a_tooltip(extension: None) -> None:
    for name in dir(bpy.ops.footfall):
        for rna in getattr(bpy.ops.footfall, name).get_rna_type().properties:
            assert rna.description, (name, rna.identifier)


def test_messages_wrap_between_words() -> None:
    assert wrap("one two three unbreakable", 7, len) == ["one two", "three", "unbreakable"]


@pytest.mark.parametrize(
    ("bars", "widths", "down"),
    [
        ([], [1], [False]),
        ([(0, 1)], [1], [True]),
        ([(0, 0.3), (0.5, 0.8)], [0.3, 0.2, 0.3, 0.2], [True, False, True, False]),
        ([(0.001, 0.4), (0.995, 1)], [0.4, 0.6], [True, False]),
    ],
)
def test_bars_fill_the_track_in_proportion(bars: list, widths: list, down: list) -> None:
    assert [width for width, _ in segments(bars)] == pytest.approx(widths)
    assert [is_bar for _, is_bar in segments(bars)] == down


def test_blender_exits_after_a_file_is_loaded_with_footfall_enabled() -> None:
    steps = "footfall.register(); bpy.ops.wm.read_factory_settings(); footfall.unregister()"
    command = [sys.executable, "-c", f"import bpy, footfall; {steps}"]
    subprocess.run(command, check=True, timeout=120, capture_output=True)
