"""Sites on holds, the grasps that are learned there, and the files that keep them."""

import json

import numpy as np
import pytest

from footfall.errors import FootfallError
from footfall.physics.climbing.grasps import database, library
from footfall.physics.climbing.grasps.grasp import WAYS
from footfall.physics.climbing.grasps.learning import held_n, learn, plain_genes
from footfall.physics.climbing.grasps.samples import sample_site
from footfall.physics.climbing.grasps.synergies import FIST, grasp_angles
from footfall.physics.climbing.grasps.trial import Trial
from footfall.physics.climbing.model import build
from footfall.physics.climbing.setting import set_route
from footfall.physics.climbing.shapes import SHAPES
from footfall.physics.climbing.sites import Prober, find_sites
from footfall.progress import finish


def mean_n(trial, grasps):
    palms = (np.r_[grasp.knuckles_m, grasp.angles_rad] for grasp in grasps)
    angles = (grasp_angles(grasp.synergies) for grasp in grasps)
    return np.mean([held_n(trial, *one) for one in zip(angles, palms, WAYS, strict=True)])


def fist_n(trial):
    return np.mean([held_n(trial, FIST, trial.seated(FIST, plain_genes(w)[3:]), w) for w in WAYS])


def test_the_shipped_grasps_hold_half_as_much_again_as_a_fist(physique):
    entries = library.shipped()
    assert tuple(entry.name for entry in entries) == SHAPES
    trials = [Trial(physique, sample_site(physique, shape)) for shape in SHAPES]
    learned = [mean_n(trial, entry.grasps) for trial, entry in zip(trials, entries, strict=True)]
    assert np.mean(learned) > 1.5 * np.mean([fist_n(trial) for trial in trials])
    # They go stale if the hand or the simulation changes: run scripts/learn_grasps.py.
    stored = [np.mean([g.strengths_n[n] for n, g in enumerate(e.grasps)]) for e in entries]
    np.testing.assert_allclose(learned, stored, rtol=0.2)


def test_the_grip_law_adds_strength(physique):
    site, grasps = sample_site(physique, "ledge"), library.shipped()[2].grasps
    assert mean_n(Trial(physique, site), grasps) > 1.05 * mean_n(
        Trial(physique, site, gain=0), grasps
    )


def test_the_search_improves_on_its_start_and_leaves_numpys_seed_alone(physique):
    trial, state = Trial(physique, sample_site(physique, "ledge")), np.random.get_state()  # noqa: NPY002
    start, found = (mean_n(trial, finish(learn(trial, generations))) for generations in (0, 2))
    assert found > 1.1 * start
    np.testing.assert_array_equal(np.random.get_state()[1], state[1])  # noqa: NPY002


@pytest.mark.parametrize("seed", range(4))
def test_generated_holds_find_their_shipped_grasps_however_they_are_turned(physique, seed):
    setting = set_route(4, 0.15, 10 * seed - 10, seed)
    wall = setting.wall.seen_from(np.array([1.0, seed, 0]), 0.9 * seed, 1.0)
    prober, known = Prober(build(physique.links[:1], wall), wall), library.Library(physique, None)
    by_shape = {entry.name: entry.grasps for entry in library.shipped()}
    for number, placed in enumerate(setting.holds):
        sites = list(find_sites(prober, wall, number))
        assert len(sites) == (3 if placed.name == "Top Hold" else 1)
        for site in sites:
            assert all(finish(known.grasps(site, side)) is by_shape[placed.shape] for side in "LR")
            assert prober.distance_m(
                number, site.lip_m + 0.01 * site.axes[2], -site.axes[2]
            ) == pytest.approx(0.01)


def test_the_shipped_database_reads_back_as_it_was_written():
    assert database.dumps(library.shipped()) == library.SHIPPED.read_text("utf-8")


DAMAGE = ["", "[]", '{"version": 1}', '{"version": "1", "entries": []}', "[" * 100_000]


@pytest.mark.parametrize("text", DAMAGE, ids=range(len(DAMAGE)))
def test_a_damaged_database_is_refused(text):
    with pytest.raises(FootfallError, match="not a grasp database"):
        database.loads(text)


def test_the_store_replaces_a_damaged_file_and_spares_a_newer_one(tmp_path, monkeypatch):
    from footfall.scene.grasp_store import GraspStore

    monkeypatch.setenv("BLENDER_USER_RESOURCES", str(tmp_path))
    store, entry, newer = GraspStore(), library.shipped()[1], json.dumps({"version": 2})
    store.folder.mkdir(parents=True)
    for key, text in (
        ("damaged", database.dumps([entry]).replace("1200.0", "NaN")),
        ("new", newer),
    ):
        (store.folder / f"{key}.json").write_text(text)
        assert store.recall(key) is None
        store.remember(key, entry)
    assert database.dumps([store.recall("damaged")]) == database.dumps([entry])
    assert (store.folder / "new.json").read_text() == newer and not store.warnings
    store.folder = tmp_path / "config" / "footfall" / "grasps" / "new.json"
    store.remember("other", entry)
    assert [warning.code for warning in store.warnings] == ["grasps_not_kept"]
