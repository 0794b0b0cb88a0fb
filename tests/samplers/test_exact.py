"""The exact posterior against enumeration."""

import numpy as np
import pandas as pd
import pytest

import mixbn
from tests import naive
from tests.helpers import TEXTBOOK, assert_matches, by_edge, diary_of, enumerated, small_series
from tests.samplers.cases import KNOWLEDGE, every_case


def fit(table, **settings):
    return mixbn.fit(diary_of(table), sampler="exact", **TEXTBOOK, seed=1, **settings)


def assert_draws_match_arrows(result):
    drawn = (
        np.mean([chain.accumulator.dag_counts for chain in result.chains], axis=0) / result.draws
    )
    exact = result.exact_arrows
    errors = np.sqrt(exact * (1 - exact) / (result.draws * len(result.chains)))
    np.testing.assert_array_less(abs(drawn - exact), 4.5 * errors + 2e-4)


def check(table, **settings):
    result = fit(table, tolerance=0, iterations=8000, **settings)
    scores, arrows = enumerated(table, **settings)
    np.testing.assert_allclose(result.edges["p_dag"], by_edge(result, arrows), rtol=0, atol=1e-8)
    assert_matches(result, scores, arrows)
    assert_draws_match_arrows(result)


@pytest.mark.slow
@every_case
def test_matches_enumeration(settings):
    check(small_series(4, rows=20, seed=1), **settings)


@pytest.mark.slow
@pytest.mark.parametrize("rows", [2000, 20_000])
@pytest.mark.parametrize(
    "settings", [{}, {"mode": "static"}, {"knowledge": KNOWLEDGE, "fan_in": 2}]
)
def test_scores_that_span_thousands_of_nats(rows, settings):
    check(small_series(4, rows=rows, strength=0.9), **settings)


def test_twelve_items_in_unlinked_blocks():
    blocks = [small_series(4, rows=2000, seed=seed, strength=0.4 * seed) for seed in range(3)]
    blocks = [block.add_prefix(name) for name, block in zip("abc", blocks, strict=True)]
    table = pd.concat(blocks, axis=1).sample(frac=1, axis=1, random_state=0)
    apart = [(a, b, 0, "forbidden") for a in table for b in table if a[0] != b[0]]
    result = fit(table, mode="static", prior="uniform", knowledge=apart, iterations=4000)
    for block in blocks:
        found = result.matrix("p_dag").loc[list(block), list(block)].fillna(0)
        _, arrows = enumerated(block, mode="static", prior="uniform")
        np.testing.assert_allclose(found, arrows, rtol=0, atol=1e-8)
    assert_draws_match_arrows(result)


def test_a_dynamic_network_of_many_items():
    table = small_series(70)
    result = fit(table, mode="dynamic", prior="uniform", fan_in=1)
    values = naive.design(table, lagged=True)
    weights = np.exp([naive.bge(values, 69, p) for p in [[], *([x] for x in range(70, 140))]])
    np.testing.assert_allclose(result.matrix(lag=1)["x69"], weights[1:] / weights.sum(), atol=1e-9)
    assert not result.edges["mc_error"].any()


def test_a_dynamic_network_of_many_items_with_a_covariate():
    table = small_series(40)
    data = mixbn.read(table, items=list(table)[:-1], covariates=["x39"])
    options = {"mode": "dynamic", "prior": "uniform", "fan_in": 1, **TEXTBOOK}
    result = mixbn.fit(data, sampler="exact", iterations=100, **options)
    values = naive.design(table, lagged=True)
    weights = np.exp([naive.bge(values, 38, p) for p in [[], *([x] for x in range(39, 79))]])
    found = result.edges.query("to == 'x38'")["p_dag"]
    np.testing.assert_allclose(found, weights[1:] / weights.sum(), atol=1e-9)


def test_nodes_without_parents_do_not_count_towards_the_limit():
    table = small_series(20)
    items, roots = ["x3", "x7", "x19"], [f"x{at}" for at in range(20) if at not in (3, 7, 19)]
    cut = [(a, b, 0, 0.0) for a in table for b in table if a != b and (b in roots or a != "x0")]
    cut = [edge for edge in cut if not {*edge[:2]} <= {*items}]
    options = {"mode": "static", "prior": "uniform"}
    result = fit(table, knowledge=cut, iterations=4000, **options)
    kept = ["x0", *items]
    _, arrows = enumerated(table[kept], knowledge=[(x, "x0", 0, 0.0) for x in items], **options)
    np.testing.assert_allclose(result.matrix("p_dag").loc[kept, kept].fillna(0), arrows, atol=1e-8)
    assert_draws_match_arrows(result)


@pytest.mark.parametrize("rows", [20, 20_000])
def test_fourteen_items_whose_terms_cancel(rows):
    """Of a pair's three graphs each is possible, whatever the other pairs do."""
    pairs = [small_series(2, rows, seed, strength=0.9 * (seed < 2)) for seed in range(7)]
    pairs = [pair.add_prefix(name) for name, pair in zip("abcdefg", pairs, strict=True)]
    table = pd.concat(pairs, axis=1)
    apart = [(a, b, 0, "forbidden") for a in table for b in table if a[0] != b[0]]
    result = fit(table, mode="static", knowledge=apart, prior="uniform", iterations=2000)
    for pair in pairs:
        found = result.matrix("p_dag").loc[list(pair), list(pair)].fillna(0)
        _, arrows = enumerated(pair, mode="static", prior="uniform")
        np.testing.assert_allclose(found, arrows, rtol=0, atol=1e-8)
    assert_draws_match_arrows(result)


def draws_afresh(result):
    return any("drawn afresh" in note for note in result.notes)


@pytest.mark.parametrize("mode", mixbn.MODES)
def test_auto_draws_afresh_under_a_small_fan_in(mode):
    table = small_series(4, rows=20, seed=1)
    settings = {"mode": mode, "fan_in": 2, "knowledge": KNOWLEDGE[:3] * (mode != "dynamic")}
    quick = mixbn.fit(diary_of(table), **TEXTBOOK, seed=1, **settings)
    assert draws_afresh(quick)
    assert quick.converged
    assert quick.steps == quick.draws == 1024
    precise = mixbn.fit(quick.data, quick.settings, tolerance=0.01)
    assert_matches(precise, *enumerated(table, **settings))


@pytest.mark.parametrize(
    ("nodes", "settings"),
    [
        (4, {"fan_in": None}),
        (4, {"fan_in": 7}),
        (4, {"tempering": "never"}),
        (4, {"burn_in": 100}),
        (4, {"thinning": 1}),
        (4, {"start": "empty"}),
        (13, {}),
        (11, {"fan_in": 5}),
    ],
    ids=str,
)
def test_auto_otherwise_runs_a_markov_chain(nodes, settings):
    result = mixbn.fit(diary_of(small_series(nodes)), iterations=200, **{"fan_in": 2} | settings)
    assert not draws_afresh(result)
    assert result.traces.warm_up_steps


@pytest.mark.parametrize("chains", [2, 4])
def test_same_time_scores_are_precise_by_default(chains):
    result = fit(small_series(4), chains=chains)
    assert result.converged
    assert result.edges["mc_error"].max() < 0.003


def test_ignores_the_controls_of_a_chain_and_says_so():
    table = small_series(3)
    result = fit(table, iterations=500, burn_in=400, thinning=7, start="empty")
    pd.testing.assert_frame_equal(result.edges, fit(table, iterations=500).edges)
    assert any("Warm-up (burn-in), Thinning, Starting graph" in note for note in result.notes)


@pytest.mark.parametrize(
    ("nodes", "settings", "message"),
    [
        (17, {"fan_in": 2}, "It can do 16, and there are 17"),
        (14, {}, "Set the fan-in to 9 or less"),
        (40, {"mode": "dynamic"}, "Set the fan-in to 5 or less"),
    ],
)
def test_refuses_what_it_cannot_finish(nodes, settings, message):
    with pytest.raises(mixbn.InputError, match=message):
        mixbn.start(diary_of(small_series(nodes)), sampler="exact", **settings)
