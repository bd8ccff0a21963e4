"""The search on plain arrays."""

import random
import subprocess
import sys
from itertools import islice

import numpy as np
import pytest
from deap import tools

from footfall.curves.hermite import evaluate
from footfall.ga import wraps
from footfall.ga.evolution import evolve
from footfall.ga.search import search
from footfall.ga.seeds import seeds
from footfall.ga.series import Course, Series
from footfall.ga.settings import EFFORTS, Settings
from footfall.ga.variation import Variation, costs
from footfall.progress import finish

QUICK = Settings(EFFORTS["quick"])


def polyline(values, tolerance):
    frames, steps = np.arange(4 * len(values) - 3) / 4, np.diff(values)
    return Series(
        frames,
        np.interp(frames, np.arange(len(values)), values),
        np.full(len(frames), tolerance),
        np.arange(0, len(frames), 4),
        np.array([np.r_[steps[0], steps], np.r_[steps, steps[-1]]]),
        np.zeros(len(values), bool),
    )


def wandering(seed, count=120):
    generator = np.random.default_rng(seed)
    return generator.normal(0, 0.3, count).cumsum().cumsum() + generator.normal(0, 0.15, count)


@pytest.fixture(scope="module")
def course():
    return Course([polyline(wandering(seed), 0.5) for seed in range(6)])


@pytest.fixture(scope="module")
def population(course):
    return list(seeds(course, (0.6, 1.0)))


def test_every_operator_keeps_the_bound_and_costs_no_more(course, population):
    variation, (keys, other) = Variation(course, np.random.default_rng(0)), population
    mutant, tuned = variation.mutate(keys, 200), variation.tune(keys, 200)
    child = variation.cross(keys, variation.mutate(other, 200))
    for result in (*population, mutant, tuned, child):
        assert course.errors(result).max() <= 1
        assert (np.diff(result.sites) > 0).all()
        assert (result.slopes[0] == result.slopes[1])[~result.broken].all()
    assert max(costs(mutant).sum(), costs(child).sum()) < costs(keys).sum()
    assert costs(tuned).sum() <= costs(keys).sum()
    assert len(tuned.sites) == len(keys.sites) and (tuned.sites != keys.sites).any()


def test_evolution_beats_its_seeds_by_a_tenth(course, population):
    variation = Variation(course, np.random.default_rng(0))
    best = [costs(keys).sum() for keys in islice(evolve(population, variation, Settings()), 8)]
    assert best == sorted(best, reverse=True)
    assert best[-1] < 0.9 * min(costs(keys).sum() for keys in population)


@pytest.mark.parametrize(
    ("shares", "calls"),
    [
        ({}, {"cross": 7, "mutate": 1, "tune": 2}),
        ({"crossover": 0, "mutation": 1, "elite": 0}, {"cross": 0, "mutate": 12, "tune": 0}),
    ],
)
def test_the_shares_make_up_a_generation(course, population, monkeypatch, shares, calls):
    variation, made = Variation(course, np.random.default_rng(0)), dict.fromkeys(calls, 0)
    for name in calls:

        def counted(keys, _other, name=name):
            made[name] += 1
            return keys

        monkeypatch.setattr(variation, name, counted)
    next(evolve(population, variation, Settings(**shares)))
    assert made == calls


def test_deap_selects_and_the_global_generator_is_left_alone(monkeypatch):
    tournaments, select = [], tools.selTournament
    monkeypatch.setattr(
        tools, "selTournament", lambda *a, **k: tournaments.append(1) or select(*a, **k)
    )
    state = random.getstate()
    finish(search([polyline(wandering(0, 40), 0.5)], QUICK))
    assert tournaments
    assert random.getstate() == state


def test_deap_is_not_imported_until_needed():
    code = "import sys, footfall.ga.search, footfall.ga.world; sys.exit('deap' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_it_finds_the_keys_of_a_spline_that_was_baked():
    knots, frames = np.array([0.0, 17, 31, 60, 80]), np.arange(321) / 4
    values = evaluate(knots, np.array([0.0, 30, -20, 10, 0]), np.array([3.0, 1, 0, 4, -2]), frames)
    slopes, sites = np.gradient(values, frames, edge_order=2)[::4], np.arange(0, 321, 4)
    tolerance, kept = np.full(321, 0.05), np.zeros(81, bool)
    series = Series(frames, values, tolerance, sites, np.array([slopes, slopes]), kept)
    (keys,) = finish(search([series], Settings()))
    assert len(keys.sites) <= len(knots) + 1


@pytest.mark.parametrize("tolerance", [1e-9, 0.02, 1e6])
def test_any_tolerance_is_met(tolerance):
    series = [polyline(wandering(seed, count), tolerance) for seed, count in enumerate((3, 4, 50))]
    with np.errstate(all="raise", under="ignore"):
        found = finish(search(series, QUICK))
    course = Course(series)
    assert course.errors(course.join(found)).max() <= 1


def test_a_wrap_is_undone_but_a_propeller_and_a_slow_turn_are_not():
    angles, close = np.linspace(0, 20, 60), np.ones(59, bool)
    wrapped = (angles + np.pi) % (2 * np.pi) - np.pi
    np.testing.assert_allclose(wrapped + wraps.whole_turns(wrapped, close), angles, atol=1e-12)
    assert not wraps.whole_turns(wrapped, ~close).any()
    assert not wraps.whole_turns(np.arange(60) * 5.5, close).any()
