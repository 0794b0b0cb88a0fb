"""Links, sentences, strengths, loops and responses, against slow and obvious twins."""

import itertools

import numpy as np
import pytest
from scipy import spatial, stats

import mixbn
from mixbn.findings.draws import joint_draws, summarised
from mixbn.findings.networks.within import within
from tests.findings import studies
from tests.findings.var_cohorts import partial_correlations
from tests.helpers import TEXTBOOK, diary_of, prior_of, small_series


@pytest.fixture(scope="module")
def sampled(small):
    """With enough graphs that the ends of an interval are known to about 0.01."""
    options = {"chains": 16, "tolerance": 0, "iterations": 2000, "mode": "dynamic"}
    return mixbn.fit(small.data, small.settings, **options)


def naive_draws(result, repeats=4):
    """[draw, child, parent], one family at a time from the textbook's Student's t."""
    rng, seen, prior = np.random.default_rng(7), result.observations, prior_of(result)
    rows, mean, weight = seen.effective_count, seen.mean, prior["mean_weight"]
    scale = prior["scale"] * np.eye(len(mean)) + seen.scatter
    scale += weight * rows / (weight + rows) * np.outer(mean, mean)
    graphs = np.repeat(result.graphs, repeats, axis=0)
    draws = np.zeros(graphs.shape)
    for child in range(graphs.shape[1]):
        for family in np.unique(graphs[:, child], axis=0):
            if family.any():
                which = np.flatnonzero((graphs[:, child] == family).all(axis=1))
                inverse = np.linalg.inv(scale[np.ix_(family, family)])
                centre = inverse @ scale[child, family]
                freedom = prior["freedom"] + rows + family.sum() + 1
                residual = scale[child, child] - scale[child, family] @ centre
                law = stats.multivariate_t(centre, inverse * residual / freedom, freedom, seed=rng)
                drawn = law.rvs(len(which)).reshape(len(which), -1)
                draws[which[:, None], child, family.nonzero()[0]] = drawn
    return draws


def assert_summarises(row, draws):
    expected = np.quantile(draws, [0.5, 0.025, 0.975])
    np.testing.assert_allclose([row.estimate, row.low, row.high], expected, atol=0.06)


def test_strengths_match_a_naive_sum(sampled):
    draws = np.abs(naive_draws(sampled))
    table = mixbn.strengths(sampled)
    assert len(table) == 6
    for row in table.itertuples():
        item = sampled.items.index(row.item)
        terms = {
            "in": lambda other, item=item: draws[:, item, 3 + other],
            "out": lambda other, item=item: draws[:, other, 3 + item],
        }
        assert_summarises(row, sum(terms[row.measure](o) for o in range(3) if o != item))


def test_same_time_strength_sums_the_partial_correlations():
    values = np.random.default_rng(0).normal(size=(3000, 3)) @ [[1, 1, 0], [0, 1, -1], [0, 0, 1]]
    result = mixbn.fit(diary_of(studies.named(values)), mode="static", seed=1, **TEXTBOOK)
    expected = abs(partial_correlations(np.cov(values.T))).sum(axis=0)
    np.testing.assert_allclose(mixbn.strengths(result)["estimate"], expected, atol=0.01)


def test_what_if_matches_stepping_through_the_equations(sampled):
    draws = naive_draws(sampled)
    path = np.zeros((3, len(draws), 3))
    path[0, :, 1] = 1
    for step, child in itertools.product((1, 2), range(3)):
        path[step, :, child] = (draws[:, child, 3:] * path[step - 1]).sum(axis=1)
    response = mixbn.what_if(sampled, "x1", steps=2)
    assert len(response.table) == 9
    assert "x1 is one standard deviation higher" in response.assumptions
    for row in response.table.itertuples():
        assert_summarises(row, path[row.step, :, sampled.items.index(row.item)])


def test_what_if_moves_a_cause_as_well_as_an_effect():
    values = np.random.default_rng(0).normal(size=(2000, 3)) @ [[1, 0, 1], [0, 1, 1], [0, 0, 1]]
    result = mixbn.fit(diary_of(studies.named(values)), mode="static", seed=1, **TEXTBOOK)
    found, expected = mixbn.what_if(result, "x2").table, np.corrcoef(values.T)[2]
    np.testing.assert_allclose(found["estimate"], expected, atol=0.003)
    widths = 2 * 1.96 * np.sqrt((1 - expected**2) / 2000)
    np.testing.assert_allclose(found["high"] - found["low"], widths, atol=0.005)


def test_intervals_keep_their_level_where_few_draws_fit_in_memory(small, monkeypatch):
    monkeypatch.setattr("mixbn.findings.draws._MOST_COEFFICIENTS", 100)
    count = len(joint_draws(small).coefficients)
    bands = summarised(np.random.default_rng(0).random((count, 2000)))
    assert np.mean(bands["high"] - bands["low"]) == pytest.approx(0.95, abs=0.005)


def test_loops_match_trying_every_cycle():
    result = mixbn.fit(diary_of(small_series(5, rows=25)), seed=1, prior="uniform")
    draws, expected = within(result).draws[..., 5:], {}
    for length in (2, 3, 4):
        for cycle in (c for c in itertools.permutations(range(5), length) if c[0] == min(c)):
            gains = draws[:, np.roll(cycle, -1), cycle].prod(axis=1)
            if (share := np.mean(gains != 0)) >= 0.02:
                key = tuple(f"x{i}" for i in cycle), (1,) * length
                expected[key] = (share, np.mean(gains[gains != 0] > 0))
    table = mixbn.loops(result, least=0.02)
    found = {(r.items, r.lags): (r.probability, r.p_reinforcing) for r in table.itertuples()}
    assert found == expected
    assert {len(items) for items, _ in found} == {2, 3, 4}


def test_a_same_time_link_is_listed_once_with_both_arrows_pooled(small):
    table, draws = mixbn.links(small, "fitted"), naive_draws(small, repeats=60)
    assert table["kind"].value_counts().to_dict() == {"lagged": 6, "same time": 3, "self-loop": 3}
    for link in table.query("lag == 0").to_dict("records"):
        one, other = small.items.index(link["from"]), small.items.index(link["to"])
        either = draws[:, one, other] + draws[:, other, one]
        assert link["probability"] == pytest.approx((either != 0).mean(), abs=0.04)
        weights = either[either != 0]
        tails = (weights < link["weight_low"]).mean(), (weights > link["weight_high"]).mean()
        np.testing.assert_allclose(
            tails, 0.025, atol=3.5 * np.sqrt(0.025 / (2000 * link["probability"]))
        )


@pytest.mark.parametrize(("arrows", "directed"), [("01 12", False), ("01 21", True)])
@pytest.mark.parametrize(("rows", "settings"), [(2000, TEXTBOOK), (20_000, {})])
def test_only_a_collider_earns_arrowheads(arrows, directed, rows, settings):
    weights = np.zeros((3, 3))
    for source, target in arrows.split():
        weights[int(source), int(target)] = 0.8
    values = studies.series_of(np.random.default_rng(0), weights, np.ones(3), rows)
    data = diary_of(studies.named(values))
    result = mixbn.fit(data, mode="static", same_time_links=0.5, seed=0, **settings)
    present = mixbn.links(result).query("evidence == 'present'")
    assert present.loc[present["directed"], "to"].tolist() == ["x1", "x1"] * directed
    assert len(present) == 2 + directed, "a collider's parents have a partial correlation"


def test_sentences_use_the_labels_and_the_sign(patient):
    shown = patient.presented(labels={"Sad": "Low", "Cheerful": "Glad"})
    text = " ".join(mixbn.sentences(shown, most=50))
    assert "Higher Low goes with higher Hopeless at the same moment (a strong link" in text
    assert "lower Glad" in text
    assert "predicts" in text
    assert "Sad" not in text
    assert "cause" not in text
    assert len(mixbn.sentences(shown, most=2)) == 2


def test_a_required_link_is_not_passed_off_as_a_finding():
    result = mixbn.fit(studies.noise(0, 3), seed=0, knowledge=[("x0", "x1", 1, "required")])
    sentences = mixbn.sentences(result)
    assert sentences[0].startswith("The data show little")
    assert "assumed beforehand" in sentences[1]


def test_the_adjusted_points_slope_like_the_weight(patient):
    link = mixbn.links(patient).query("kind == 'lagged'").iloc[0]
    points = mixbn.edge_data(patient, link["from"], link["to"], 1)
    assert len(points) == patient.observations.count
    slope = np.polyfit(points["x_adjusted"], points["y_adjusted"], 1)[0]
    assert slope == pytest.approx(link["weight"], abs=0.04)


def test_linked_items_are_clustered_and_drawn_together():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(200, 12)) + 2 * np.tile(rng.normal(size=(200, 3)), 4)
    result = mixbn.fit(diary_of(studies.named(values)), mode="static", seed=0)
    blocks = [int(item[1:]) % 3 for item in mixbn.clustered(result)]
    assert np.count_nonzero(np.diff(blocks)) == 2
    places = mixbn.layout(result)
    distances = spatial.distance.pdist(list(places.values()))
    together = spatial.distance.pdist(np.arange(12)[:, None] % 3) == 0
    assert distances.min() > 0.4
    assert distances[together].mean() < 0.7 * distances[~together].mean()
    assert mixbn.layout(result.presented(positions={"x3": (5, 5)})) == places | {"x3": (5, 5)}


@pytest.mark.parametrize("seed", range(5))
def test_no_links_of_a_tree_cross_on_the_ring(seed):
    rng = np.random.default_rng(seed)
    values, tree = rng.normal(size=(2000, 8)), [(rng.integers(at), at) for at in range(1, 8)]
    for parent, child in tree:
        values[:, child] += 0.6 * values[:, parent]
    result = mixbn.fit(diary_of(studies.named(values)), mode="static", seed=0)
    angles = [np.arctan2(y, x) for x, y in mixbn.layout(result).values()]
    chords = [sorted((angles[parent], angles[child])) for parent, child in tree]
    assert not [(a, c) for (a, b), (c, d) in itertools.permutations(chords, 2) if a < c < b < d]


def test_results_compare_across_modes_and_items(patient):
    items = list(patient.items[:0:-1])
    static = mixbn.fit(patient.data.with_options(items=items), mode="static", seed=1)
    table = mixbn.compare(patient, static)
    assert len(table) == len(mixbn.links(patient))
    shared = table[table["agreement"] != "only in one"]
    assert len(shared) == 36
    assert set(mixbn.compare(patient, patient)["agreement"]) == {"same"}
    assert (mixbn.compare(static, patient)["agreement"] == "only in other").sum() == len(table) - 36


def test_opposite_signs_do_not_agree():
    table = small_series(2, rows=200)
    one, other = (mixbn.fit(diary_of(t), seed=0) for t in (table, table * [1, -1]))
    assert mixbn.compare(one, other).query("lag == 0")["agreement"].item() == "opposite"
