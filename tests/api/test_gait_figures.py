"""The published figures, measured on the deformed mesh of a saved file."""

import itertools
import math

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

from footfall import api
from footfall.cpg.gaits import gait_names

# species, gait, lead, m/s, touchdowns, duty, stride in seconds, flights a stride
TABLE = [
    ("horse", "walk", None, 1.5, (0.24, 0.5, 0.74), (0.56, 0.72), (0.95, 1.30), {0}),
    ("horse", "trot", None, 3.5, (0.5, 0.5, 0), (0.33, 0.50), (0.62, 0.82), {2}),
    ("horse", "pace", None, 4, (0.05, 0.5, 0.55), (0.30, 0.48), (0.55, 0.80), {2}),
    ("horse", "canter", "right", 5.5, (0.30, 0.27, 0.54), (0.30, 0.50), (0.50, 0.68), {1}),
    ("horse", "gallop", "right", 11, (0.30, 0.15, 0.46), (0.18, 0.36), (0.42, 0.54), {1}),
    ("lion", "walk", None, 1.2, (0.22, 0.5, 0.72), (0.56, 0.74), (0.90, 1.40), {0}),
    ("lion", "trot", None, 3, (0.5, 0.5, 0), (0.36, 0.52), (0.52, 0.80), {0, 2}),
    ("lion", "gallop", "left", 9, (0.62, 0.12, 0.40), (0.18, 0.36), (0.38, 0.56), {1, 2}),
    ("human", "walk", None, 1.3, (0.5,), (0.56, 0.70), (1.00, 1.20), {0}),
    ("human", "run", None, 3.5, (0.5,), (0.24, 0.42), (0.66, 0.80), {2}),
    ("horse", "amble", None, None, (0.24, 0.5, 0.74), (0.35, 0.5), (0.4, 1), {0}),
    ("lion", "bound", None, None, (0.5, 0, 0.5), (0.2, 0.35), (0.4, 1), {2}),
    ("lion", "pronk", None, None, (0, 0, 0), (0.2, 0.35), (0.4, 1), {1}),
]
rows = pytest.mark.parametrize("row", TABLE, ids=[f"{row[0]}-{row[1]}" for row in TABLE])


def generate(scene, row, fps, **options):
    species, gait, lead, speed, _, _, stride_s, _ = row
    scene.render.fps, scene.frame_start, scene.frame_end = fps, 1, round(3.2 * stride_s[1] * fps)
    armature = api.add_character(species)
    assert not api.generate_gait(armature, gait, speed=speed, lead=lead, **options).warnings
    return armature


def assert_timing(row, phase, duty, stride_s):
    _, _, lead, _, touchdowns, duty_band, stride_band, _ = row
    legs = ("LF", "RH", "RF") if len(touchdowns) == 3 else ("R",)
    for leg, wanted in zip(legs, touchdowns, strict=True):
        assert abs((phase[leg] - wanted + 0.5) % 1 - 0.5) <= (0.09 if lead else 0.06)
    assert duty_band[0] <= min(duty.values()) <= max(duty.values()) <= duty_band[1]
    assert stride_band[0] <= stride_s <= stride_band[1]


@rows
def test_the_table_by_an_outside_measure(scene, soles, reopen, tmp_path, row):
    generate(scene, row, 60)
    found = soles.measure(reopen(tmp_path / "gait.blend"), len(row[4]) + 1)
    assert_timing(row, found.phase, found.duty, found.stride_s)
    assert found.slide <= 0.25
    assert found.sink <= 0.3
    assert found.scuffs == 0
    assert found.turn < 3500
    assert found.pop < 25
    assert found.stances >= 3 * len(found.duty)
    if row[1] in ("walk", "trot"):
        assert found.crouch <= 4


@rows
def test_feet_stay_planted_under_motion_blur(scene, soles, row):
    armature = generate(scene, row, 24, keys_per_frame=1 if row[1] in ("walk", "trot") else 2)
    found = soles.measure(armature, len(row[4]) + 1, substeps=4)
    assert found.slide <= 1
    assert found.sink <= 1


@rows
def test_the_table_by_check_motion(scene, row):
    report = api.check_motion(generate(scene, row, 60))
    assert_timing(row, report.phase, report.duty, report.stride_s)
    assert not report.problems
    assert max(report.slide_m, report.sink_m) < 0.002
    stances = [stance for contacts in report.contacts.values() for stance in contacts]
    frames = np.arange(20, 20 + round(120 * report.stride_s))
    flying = ~np.any([(start <= frames) & (frames <= end) for start, end in stances], axis=0)
    assert round(np.sum(flying & ~np.roll(flying, 1)) / 2) in row[-1]


def test_the_human_walk_follows_winters_curves(scene, shared, evaluated):
    table = shared / "data" / "tables" / "Winter_normal.csv"
    winter = np.loadtxt(
        table, delimiter=",", skiprows=6, max_rows=50, usecols=(4, 5, 6), encoding="utf-8-sig"
    )
    scene.render.fps = 60
    human = api.add_character("human")
    bones = [human.pose.bones.find(name) for name in api.map_rig(human).legs["L"][:3]]

    def forward_deg(poses):
        along = poses[:, bones][..., :3, 1]
        return np.degrees(np.arctan2(-along[..., 1], -along[..., 2])).T

    flat_foot = forward_deg(evaluated(human, [0]))[2]
    result = api.generate_gait(human, "walk", speed=1.325, frames=(0, 100))
    thigh, shin, foot = forward_deg(evaluated(human, np.arange(50) / 50 * 60 * result.stride_s))
    error = np.column_stack([thigh, thigh - shin, foot - flat_foot - shin]) - winter
    print("RMS", error.std(axis=0), "mean", error.mean(axis=0))
    assert error.std(axis=0).max() < 6
    assert np.abs(error.mean(axis=0)).max() < 10


@pytest.mark.parametrize("species", ["horse", "lion", "human"])
def test_no_leg_passes_through_another(scene, species):
    scene.render.fps = 48
    armature = api.add_character(species)
    skin, rig = armature.children[0], api.map_rig(armature)
    owner = [
        skin.vertex_groups[max(v.groups, key=lambda g: g.weight).group].name
        for v in skin.data.vertices
    ]
    faces = {
        leg: [
            f.vertices[:]
            for f in skin.data.polygons
            if all(owner[v] in below_knee for v in f.vertices)
        ]
        for leg, below_knee in ((leg, bones[len(bones) // 3 :]) for leg, bones in rig.legs.items())
    }
    takes = [(gait, None) for gait in gait_names(rig.kind) if gait not in ("auto", "gallop")]
    if rig.kind == "quadruped":  # a fast trot's hind feet reach past its forefeet
        takes += [("trot", 3.7), ("trot", 5.2)]
    for gait, speed in takes:
        for frame in range(*api.generate_gait(armature, gait, speed=speed, loop=True).frames):
            scene.frame_set(frame)
            posed = skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
            points = np.empty(3 * len(posed), np.float32)
            posed.foreach_get("co", points)
            points = points.reshape(-1, 3).tolist()
            trees = {leg: BVHTree.FromPolygons(points, faces[leg]) for leg in faces}
            for a, b in itertools.combinations(trees, 2):
                assert not trees[a].overlap(trees[b]), (gait, speed, frame, a, b)


@pytest.mark.parametrize("seed", range(12))
def test_any_gait_with_any_moderate_settings_keeps_its_feet_planted(scene, seed):
    generator = np.random.default_rng(seed)
    scene.render.fps = 60
    armature = api.add_character(("horse", "lion", "human")[seed % 3])
    armature.location, armature.scale = generator.uniform(-9, 9, 3), [generator.uniform(0.4, 2)] * 3
    armature.rotation_euler.z = generator.uniform(0, math.tau)
    gait = str(generator.choice(gait_names(api.map_rig(armature).kind)))
    speed = api.generate_gait(armature, gait, frames=(1, 2)).speed_m_s * generator.uniform(0.7, 1.3)
    amounts = ("step_height", "stance_width", "bounce", "spine", "head", "tail")
    options = {name: generator.uniform(0.5, 1.5) for name in amounts}
    options |= {"stride_length": generator.uniform(0.8, 1.2), "crouch": generator.uniform(0, 0.5)}
    api.generate_gait(
        armature, gait, speed=speed, frames=(1, 180), variation=1, seed=seed, **options
    )
    report = api.check_motion(armature)
    assert not report.problems
    assert max(report.slide_m, report.sink_m) < 0.003 * armature.scale.x
    assert report.speed_m_s == pytest.approx(speed, rel=0.03)
