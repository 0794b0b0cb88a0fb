"""Order MCMC against enumeration of its own target, which is biased."""

import functools
import itertools

import numpy as np
import pytest

import mixbn
from tests import naive
from tests.helpers import TEXTBOOK, assert_matches, diary_of, enumerated, small_series
from tests.samplers.cases import every_case

RUN = {"sampler": "order", **TEXTBOOK, "tolerance": 0, "seed": 1, "burn_in": 200}


def fit(table, iterations=60_000, **settings):
    return mixbn.fit(diary_of(table), iterations=iterations, thinning=5, **RUN, **settings)


@functools.cache
def fitting_orders(dag, nodes=4):
    places = itertools.permutations(range(nodes))
    return sum(all(place[parent] < place[child] for parent, child in dag) for place in places)


@pytest.mark.slow
@every_case
def test_matches_its_own_target(settings):
    table = small_series(4, rows=20, seed=1)
    expected = enumerated(table, dag_weight=fitting_orders, **settings)
    assert_matches(fit(table, **settings), *expected)


def test_is_biased_and_says_so():
    table = small_series(4, rows=20, seed=1)
    result = fit(table)
    with pytest.raises(AssertionError, match="not strictly ordered"):
        assert_matches(result, *enumerated(table))
    assert any("biased" in note for note in result.notes)


def test_strong_links_whose_weights_underflow():
    table = small_series(4, rows=5000, strength=0.9)
    expected = enumerated(table, mode="static", dag_weight=fitting_orders)
    assert_matches(fit(table, iterations=200_000, mode="static"), *expected)


def test_two_equally_good_orders_do_not_alternate_in_lockstep():
    data = diary_of(small_series(2, rows=500))
    result = mixbn.fit(data, mode="static", iterations=4000, thinning=2, **RUN)
    for chain in result.chains:
        assert chain.accumulator.dag_counts[0, 1] / result.draws == pytest.approx(0.5, abs=0.05)


def test_candidates_are_the_best_single_parents_and_the_required():
    table = small_series(4, seed=2)
    values, chances = naive.design(table, lagged=True), naive.prior_chances(4, prior="uniform")
    chances[7, 2] = 1
    for child in range(4):
        optional = np.flatnonzero(chances[:, child] == 0.5).tolist()
        ranked = sorted(optional, key=lambda parent: -naive.bge(values, child, [parent]))
        chances[ranked[3:], child] = 0
    _, arrows = naive.posterior(values, chances, dag_weight=fitting_orders)
    result = fit(table, prior="uniform", candidates=3, knowledge=[("x3", "x2", 1, "required")])
    found = np.vstack([result.matrix("p_dag", lag).fillna(0) for lag in (0, 1)])
    np.testing.assert_allclose(found, arrows, atol=0.015)
    assert not found[chances == 0].any()
    assert any("3 best single parents" in note for note in result.notes)


def test_more_than_64_items():
    table = small_series(70, rows=200)
    table["x69"] = table["x3"] + table["x66"] + table["x69"] / 10
    knowledge = [("x68", "x1", 0, "required")]
    result = fit(table, iterations=3000, mode="static", fan_in=2, knowledge=knowledge)
    assert result.matrix("p_link").loc["x66", "x69"] > 0.9
    assert result.matrix("p_dag").loc["x68", "x1"] == 1
    assert not np.linalg.matrix_power(result.graphs[::50].astype(float), 70).any()


def test_refuses_a_table_that_is_too_big_and_names_a_fan_in():
    data = diary_of(small_series(33))
    with pytest.raises(mixbn.InputError, match="Set the fan-in to 4 or less") as refusal:
        mixbn.start(data, sampler="order")
    assert refusal.value.option == "fan_in"
    assert mixbn.fit(data, sampler="order", candidates=6, iterations=100).draws
