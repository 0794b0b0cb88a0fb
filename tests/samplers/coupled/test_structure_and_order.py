"""The thesis's two schemes for coupled groups against enumeration."""

import functools
import pkgutil

import numpy as np
import pandas as pd
import pytest

import mixbn
from mixbn.sampler_registry import SAMPLERS
from tests import naive
from tests.helpers import TEXTBOOK, small_series
from tests.samplers.coupled import naive_groups
from tests.samplers.coupled.test_auto import KNOWLEDGE, NO_LOOPS
from tests.samplers.coupled.tiny import assert_matches_enumeration, grouped_diary, tiny_groups
from tests.samplers.test_order import fitting_orders

RUNS = {
    "structure": {"iterations": 400_000, "thinning": 25, "burn_in": 10_000},
    "order": {"iterations": 120_000, "thinning": 4, "burn_in": 300},
}
BOTH = pytest.mark.parametrize("sampler", RUNS)
LIMITED = {**NO_LOOPS, "knowledge": KNOWLEDGE, "fan_in": 2}
LOOSE_LEVELS = 100


def spoil(monkeypatch, sampler, change):
    """Have the sampler see other log partition functions."""
    module, name = SAMPLERS[sampler].make_coupled.split(":")
    before = pkgutil.resolve_name(f"{module}:{name}")

    def after(coupling, settings):
        return before(coupling._replace(log_partitions=change(coupling.log_partitions)), settings)

    monkeypatch.setattr(f"{module}.{name}", after)


def limited_groups(monkeypatch, sampler):
    """Edge by edge, a strong coupling seldom lets go, so for structure MCMC β's prior ends at 3."""
    if sampler == "structure":
        spoil(monkeypatch, sampler, lambda logs: logs + 1000 * (np.arange(1024) >= LOOSE_LEVELS))
        monkeypatch.setattr(naive_groups, "BETAS", naive_groups.BETAS * LOOSE_LEVELS / 1024)
    return tiny_groups(strengths=(0.6, 0.3, 0.0))


def fit(sampler, tables, **settings):
    fixed = {**TEXTBOOK, "tolerance": 0, "seed": 1, "chains": 2} | RUNS[sampler]
    return mixbn.fit(grouped_diary(tables), sampler=sampler, **fixed | settings)


def check(sampler, tables, **settings):
    result = fit(sampler, tables, **settings)
    orders = functools.partial(fitting_orders, nodes=len(result.items))
    assert_matches_enumeration(result, dag_weight=orders if sampler == "order" else lambda dag: 1)
    return result


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sampler", "nodes", "settings"),
    [
        ("order", 3, {"mode": "static"}),
        ("order", 3, {**NO_LOOPS, "knowledge": KNOWLEDGE}),
        ("order", 2, {}),
        ("structure", 2, {**NO_LOOPS, "iterations": 10_000_000, "thinning": 50}),
    ],
    ids=str,
)
def test_without_a_fan_in_limit(sampler, nodes, settings):
    check(sampler, tiny_groups(nodes, strengths=(0.6, 0.0)), **settings)


@pytest.mark.slow
@BOTH
@pytest.mark.parametrize(
    "settings", [LIMITED, {"mode": "dynamic", "fan_in": 1, "prior": "uniform"}], ids=str
)
def test_with_one(monkeypatch, sampler, settings):
    check(sampler, limited_groups(monkeypatch, sampler), **settings)


@BOTH
def test_an_item_that_is_constant_in_one_group(monkeypatch, sampler):
    tables = limited_groups(monkeypatch, sampler)
    tables["g1"]["x2"] = 3.0
    check(sampler, tables, mode="static", fan_in=1)


@BOTH
def test_a_slightly_wrong_partition_function_fails(monkeypatch, sampler):
    tables = limited_groups(monkeypatch, sampler)
    spoil(monkeypatch, sampler, lambda logs: 0.9 * logs)
    with pytest.raises(AssertionError, match="not strictly ordered"):
        check(sampler, tables, **LIMITED)


def test_order_is_biased_and_says_so():
    result = fit("order", tiny_groups(strengths=(0.6, 0.0)), mode="static")
    with pytest.raises(AssertionError, match="not strictly ordered"):
        assert_matches_enumeration(result)
    assert any("biased" in note for note in result.notes)


def test_order_with_strong_links_whose_weights_underflow():
    check("order", tiny_groups(rows=3000, strengths=(0.9, 0.0)), mode="dynamic", **NO_LOOPS)


def test_candidates_are_the_best_single_parents_over_all_groups():
    tables = tiny_groups(strengths=(0.6, 0.3))
    result = fit("order", tables, mode="static", candidates=1)
    designs = [naive.design(table, lagged=False) for table in tables.values()]

    def best(child):
        others = {0, 1, 2} - {child}
        return max(others, key=lambda parent: sum(naive.bge(v, child, [parent]) for v in designs))

    kept = {(best(child), child) for child in range(3)}
    assert_matches_enumeration(
        result, dag_weight=lambda dag: fitting_orders(dag, 3) * (dag <= kept)
    )
    assert any("1 best single parents" in note for note in result.notes)


def test_order_with_more_than_64_parents():
    tables = {name: small_series(70, 200, seed) for seed, name in enumerate(["g0", "g1"])}
    for table in tables.values():
        table["x69"] = table["x3"] + table["x66"] + table["x69"] / 10
    options = {"mode": "static", "fan_in": 2, "candidates": 5, "burn_in": 2000, "thinning": 50}
    result = fit("order", tables, iterations=3000, knowledge=[("x68", "x1", 0, 1)], **options)
    for group in result.groups.values():
        assert group.matrix("p_link").loc["x66", "x69"] > 0.9
        assert group.matrix("p_dag").loc["x68", "x1"] == 1
        assert not np.linalg.matrix_power(group.graphs.astype(float), 70).any()
    assert result.coupling["mean"].min() > 2


def test_order_refuses_tables_that_are_too_big_for_so_many_groups():
    data = grouped_diary(tiny_groups(33, strengths=[0.5] * 20))
    with pytest.raises(mixbn.InputError, match=r"20 coupled groups.*fan-in to 2 or less"):
        mixbn.check(data, sampler="order", fan_in=3)
    mixbn.check(data, sampler="order", fan_in=3, candidates=10)


@BOTH
@pytest.mark.parametrize("fan_in", [None, 2])
def test_a_saved_run_goes_on_as_if_never_stopped(sampler, fan_in):
    options = {"fan_in": fan_in, "thinning": 60, "burn_in": 0}
    saved = fit(sampler, tiny_groups(), iterations=3000, **options).to_bytes()
    run = mixbn.Run(mixbn.load({"saved.mixbn": saved}))
    run.run_longer()
    unbroken = fit(sampler, tiny_groups(), iterations=6000, **options)
    pd.testing.assert_frame_equal(run.wait().edges, unbroken.edges)
    pd.testing.assert_frame_equal(run.wait().coupling, unbroken.coupling)
