"""What a climb says when it cannot start, or cannot finish."""

import bpy
import pytest

from footfall import api


def remove(holds, is_unwanted):
    bpy.context.view_layer.update()
    bpy.data.batch_remove([o for o in holds.objects if is_unwanted(o.matrix_world.translation.z)])


def test_a_gap_leaves_a_partial_climb_that_names_both_holds(human, measure_climb):
    holds = api.add_wall(seed=3)
    remove(holds, lambda z: 2.15 < z < 3.7)
    highest = max(holds.objects, key=lambda o: o.matrix_world.translation.z % 3.7)
    result = api.climb(human, holds)
    (warning,) = result.warnings
    assert (result.reached_top, warning.code) == (False, "partial_climb")
    assert f"partial. The gap from '{highest.name}' to 'Top Hold' is 1." in warning.message
    assert human.animation_data.action == result.action and "Partial" in result.action.name
    assert result.moves[-1].hold == highest.name


def test_a_wall_with_no_footholds_says_so(human):
    holds = api.add_wall(height_m=3, seed=3)
    remove(holds, lambda z: z < 1.7)
    result = api.climb(human, holds)
    assert not result.reached_top
    assert "no foothold to step up to, below 'Hold" in result.warnings[0].message


@pytest.mark.parametrize(
    ("places", "said"),
    [((), "'Mine' has no holds"), (((0, 2.7), (0, 3.1)), r"nearest is 'Block 0', 2\.75 m up")],
)
def test_holds_that_cannot_be_reached_are_refused(human, blocks, inventory, places, said):
    holds = blocks(*places)
    before = inventory()
    with pytest.raises(api.FootfallError, match=said):
        api.climb(human, holds)
    assert inventory() == before


def test_a_quadruped_is_refused(scene):
    with pytest.raises(api.FootfallError, match="'Lion' is a quadruped"):
        api.climb(api.add_character("lion"), api.add_wall())


def test_a_hand_with_no_fingers_is_named(human):
    bpy.context.view_layer.objects.active = human
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in human.data.edit_bones["hand.R"].children_recursive:
        human.data.edit_bones.remove(bone)
    bpy.ops.object.mode_set(mode="OBJECT")
    with pytest.raises(api.FootfallError, match=r"no fingers on 'hand\.R'"):
        api.climb(human, api.add_wall())


@pytest.mark.parametrize(("steps", "kept"), [(0, False), (1300, True)])
def test_a_simulation_that_diverges_is_reported(human, monkeypatch, tmp_path, steps, kept):
    import mujoco

    step = mujoco.mj_step

    def upset(model, data, *count):
        step(model, data, *count)
        if data.time > steps * model.opt.timestep:
            data.qvel[0] = float("nan")

    monkeypatch.setattr(mujoco, "mj_step", upset)
    monkeypatch.chdir(tmp_path)
    if kept:
        result = api.climb(human, api.add_wall(seed=3))
        assert not result.reached_top and result.moves
        assert "partial. The simulation diverged at 'Hold" in result.warnings[0].message
    else:
        with pytest.raises(api.FootfallError, match="diverged on the floor"):
            api.climb(human, api.add_wall(seed=3))
    assert not list(tmp_path.glob("*.TXT"))
