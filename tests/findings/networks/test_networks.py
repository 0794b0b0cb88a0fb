"""The three networks, against enumerations and on cohorts that the fitted model does not fit."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import mixbn
from mixbn.findings.networks import empirical_prior
from tests.findings import studies, var_cohorts
from tests.findings.cohorts import diary, stacked
from tests.helpers import TEXTBOOK, diary_of, enumerated, small_series


@pytest.fixture(scope="module")
def truth():
    return var_cohorts.random_truth(3)


@pytest.fixture(scope="module")
def cohort(truth):
    return var_cohorts.fitted(truth, 3, people=150, differ=0.05)


def present(result, network=None):
    return mixbn.links(result, network).query("evidence == 'present' and kind != 'self-loop'")


def square(result, network, column="weight"):
    """[to, from]"""
    rows = mixbn.networks(result).query(f"network == '{network}'")
    table = rows.pivot(index="to", columns="from", values=column)
    values = table.reindex(index=result.items, columns=result.items).fillna(0).to_numpy()
    return values if network == "temporal" else values + values.T


@pytest.mark.parametrize("options", [{}, {"fan_in": 1}, {"self_loops": False}])
def test_a_mixed_fit_has_the_temporal_network_of_the_enumerated_dynamic_model(options):
    table = small_series(4, rows=40)
    result = mixbn.fit(diary_of(table), seed=1, prior="uniform", **TEXTBOOK, **options)
    _, arrows = enumerated(table, "dynamic", prior="uniform", **options)
    np.testing.assert_allclose(square(result, "temporal", "probability"), arrows[4:].T, atol=0.025)
    assert abs(result.matrix("p_link", lag=1).fillna(0) - arrows[4:]).max(axis=None) > 0.09


def test_near_duplicate_predictors_share_their_link_as_in_the_enumeration():
    table = small_series(4, rows=300, strength=0.6)
    table["x2"] = table["x3"] + 0.01 * np.random.default_rng(5).normal(size=300)
    settings = TEXTBOOK | {"prior": "uniform", "tolerance": 0.02}
    result = mixbn.fit(diary_of(table), seed=1, iterations=200, **settings)
    _, arrows = enumerated(table, "dynamic", prior="uniform")
    np.testing.assert_allclose(square(result, "temporal", "probability"), arrows[4:].T, atol=0.02)
    assert 0.2 < arrows[6, 1] < 0.9


def test_the_learnt_prior_matches_summing_over_every_set_of_links():
    """With unrelated predictors, the estimates of the 12 weights are independent and normal."""
    rng, rows, off = np.random.default_rng(2), 3000, ~np.eye(4, dtype=bool)
    weights = np.vstack([np.zeros((4, 4)), 0.05 * rng.normal(size=(4, 4)) * off])
    values = studies.series_of(rng, weights, np.ones(4), rows)
    result = mixbn.fit(diary_of(studies.named(values)), seed=1, **TEXTBOOK)
    estimates = np.linalg.lstsq(values[:-1], values[1:])[0].T[off]
    error, chance, sets = rows**-0.5, 1 / 3, np.array([*itertools.product((0, 1), repeat=12)])
    widths = np.geomspace(error, 0.5**-0.5, empirical_prior._WIDTHS)
    logs = []
    for share, width in itertools.product(
        np.geomspace(chance, 0.5, empirical_prior._SHARES), widths
    ):
        fits = stats.norm.logpdf(estimates, 0, np.hypot(error, width * sets)).sum(axis=1)
        linked = sets.sum(axis=1) + 8 * chance
        logs.append(fits + linked * np.log(share) + (20 - linked) * np.log(1 - share))
    expected = special.softmax(logs).sum(axis=0) @ sets
    found = square(result, "temporal", "probability")[off]
    np.testing.assert_allclose(found, expected, atol=0.06)
    unlearnt = mixbn.fit(result.data, result.settings, mode="dynamic")
    assert abs(square(unlearnt, "temporal", "probability")[off] - expected).max() > 0.3


def test_knowledge_of_a_lagged_link_holds_in_the_temporal_network():
    beliefs = [("x0", "x1", 1, "forbidden"), ("x1", "x2", 1, "required"), ("x0", "x2", 1, 0.9)]
    result = mixbn.fit(studies.noise(0, 3, rows=200), seed=1, knowledge=beliefs)
    table = mixbn.links(result, "temporal").set_index(["from", "to"])
    assert ("x0", "x1") not in table.index
    assert table.loc[("x1", "x2"), "evidence"] == "present"
    believed = table.loc["x0", "x2"]
    odds = believed["probability"] / (1 - believed["probability"])
    assert believed["bayes_factor"] == pytest.approx(odds / 9, rel=0.15)


@pytest.mark.slow
def test_items_that_only_persist_predict_nothing_and_get_no_arrowheads():
    fits = [var_cohorts.fitted(var_cohorts.persisting(), seed) for seed in range(10)]
    for network, least, most in ((None, 0, 3), ("fitted", 10, 100)):
        found = pd.concat(present(fit, network) for fit in fits)
        assert least <= found["directed"].sum() <= most
        assert (found["lag"] == 0).sum() == 100


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["static", "mixed"])
def test_directions_are_found_where_the_data_identify_them(mode):
    right = wrong = 0
    for seed in range(3):
        made = mixbn.simulate(network="raf", mode=mode, weights="moderate", days=2000, seed=seed)
        drawn = present(mixbn.fit(made.table, mode=mode, seed=1)).query("lag == 0 and directed")
        real = len(drawn.merge(made.truth, on=["from", "to", "lag"]))
        right, wrong = right + real, wrong + len(drawn) - real
    assert right >= max(6, 3 * wrong)


def test_the_weights_are_those_that_made_the_data(truth, cohort):
    for name, weights in truth.weights().items():
        np.testing.assert_allclose(
            square(cohort, name), weights, atol=0.2 if name == "between" else 0.05
        )


@pytest.mark.slow
def test_intervals_cover_the_average_person():
    truths = {seed: var_cohorts.random_truth(seed) for seed in range(8)}
    found = pd.concat(
        var_cohorts.covered(truth, var_cohorts.fitted(truth, seed, differ=0.1))
        for seed, truth in truths.items()
    )
    assert found.groupby("of")["covered"].mean().min() >= 0.9
    assert found.query("true != 0")["covered"].mean() <= 0.99


def test_the_table_has_each_link_once_and_agrees_with_the_findings(cohort):
    table = mixbn.networks(cohort)
    assert table["network"].value_counts().to_dict() == {
        "temporal": 36,
        "contemporaneous": 15,
        "between": 15,
    }
    shown = pd.concat([mixbn.links(cohort), mixbn.links(cohort, "between")])
    both = table.merge(shown, on=["network", "from", "to", "probability", "evidence"])
    assert len(both) == len(table)
    np.testing.assert_allclose(both["weight_x"], both["weight_y"].fillna(0) * both["probability"])
    assert table["weight"].between(table["weight_low"], table["weight_high"]).all()
    assert both.query("probability < 0.9").eval("weight_low_x <= 0 <= weight_high_x").all()


@pytest.mark.parametrize(
    ("mode", "people", "names"),
    [
        ("static", 10, ("contemporaneous", "between")),
        ("dynamic", 9, ("temporal",)),
        ("mixed", 1, ("temporal", "contemporaneous")),
    ],
)
def test_a_result_has_the_networks_that_its_mode_and_data_allow(truth, mode, people, names):
    result = var_cohorts.fitted(truth, 0, {"mode": mode}, people=people)
    for table in (mixbn.networks, mixbn.connectivity, mixbn.predictability):
        assert tuple(table(result)["network"].unique()) == mixbn.network_names(result) == names
    assert mixbn.links(result, "between").empty == ("between" not in names)
    with pytest.raises(mixbn.InputError, match="no network 'lagged'"):
        mixbn.links(result, "lagged")


def test_parents_of_one_child_are_linked_only_if_the_data_show_it():
    chances = {}
    for weight in (0.08, 0.8):
        values = np.random.default_rng(0).normal(size=(4000, 3))
        values[:, 2] += weight * (values[:, 0] + values[:, 1])
        arrows = [("x0", "x2", 0, "required"), ("x1", "x2", 0, "required")]
        result = mixbn.fit(diary_of(studies.named(values)), mode="static", knowledge=arrows, seed=1)
        chances[weight] = square(result, "contemporaneous", "probability")[0, 1]
    assert chances[0.08] < 0.5 < 0.99 < chances[0.8]
    assert square(result, "contemporaneous")[0, 1] == pytest.approx(-0.64 / 1.64, abs=0.04)


def test_ups_and_downs_that_coincide_make_no_link_between_people():
    alike = var_cohorts.persisting(correlation=0.6)._replace(means=np.eye(5) / 100)
    fits = [var_cohorts.fitted(alike, seed, people=120, prompts=48) for seed in range(5)]
    assert sum(len(present(fit, "between")) for fit in fits) <= 1
    assert fits[0].data.answers.groupby("person").mean().corr().min(axis=None) > 0.3


@pytest.mark.parametrize("digits", [2, 15])
def test_answers_that_were_centred_beforehand_make_no_link_between_people(digits):
    table = var_cohorts.cohort(var_cohorts.persisting(3), 0, people=40)
    items = list(table.filter(like="item"))
    table[items] = (table[items] - table.groupby("id")[items].transform("mean")).round(digits)
    found = mixbn.links(mixbn.fit(mixbn.read(table, items=items), seed=1), "between")
    assert found["evidence"].tolist() == ["undecided"] * 3


def test_errors_in_the_means_of_short_series_are_mostly_taken_out():
    means = np.array([[1, 0.7], [0.7, 1]]) / 4
    truth = var_cohorts.persisting(2, correlation=0)._replace(means=means)
    result = var_cohorts.fitted(truth, 0, people=600, prompts=24)
    observed = result.data.answers.groupby("person").mean().corr().iloc[0, 1]
    assert observed + 0.1 < square(result, "between")[0, 1] < 0.7


@pytest.mark.slow
@pytest.mark.parametrize("flaw", ["unasked item", "drift and drop-outs", "an outlier"])
def test_flawed_means_make_little_of_a_link_between_people(flaw):
    chain = np.array([[1, 0.8, 0.64], [0.8, 1, 0.8], [0.64, 0.8, 1]])
    truth, false, naive = var_cohorts.persisting(3)._replace(means=chain), 0, 0
    for seed in range(4):
        table = var_cohorts.cohort(truth, seed, people=100, prompts=48)
        if flaw == "unasked item":
            table["item1"] = table["item1"].where(table["id"] > 40)
        elif flaw == "an outlier":
            table.loc[table["id"] == 1, ["item0", "item2"]] += 10
        else:
            table[["item0", "item2"]] -= table[["day"]].to_numpy() / 2
            table = table.query("id > 50 or day < 4")
        result = mixbn.fit(mixbn.read(table, items=truth.items), seed=1)
        false += square(result, "between")[0, 2] / 4
        means = table.groupby("id")[truth.items].mean()
        naive += (
            var_cohorts.partial_correlations(means.fillna(means.mean()).cov().to_numpy())[0, 2] / 4
        )
    assert abs(false) < naive / 2


def test_a_difference_between_pooled_groups_makes_no_link_between_people():
    one, other = (var_cohorts.cohort(var_cohorts.persisting(3), seed, 40, 24) for seed in (0, 1))
    other += [100, 0, 0, 4, 4, 4]
    data = diary(stacked(a=one, b=other), items=["item0", "item1", "item2"])
    assert present(mixbn.fit(data, pooling="pooled", seed=1), "between").empty


def test_a_coupled_group_is_not_told_of_a_link_that_it_only_borrows():
    linked, apart = (
        var_cohorts.persisting(2, r)._replace(temporal=np.zeros((2, 2))) for r in (0.6, 0)
    )
    groups = {
        f"g{at}": var_cohorts.cohort(linked if at else apart, at, 1, 60).assign(id=at)
        for at in range(6)
    }
    noise = np.random.default_rng(0).normal(size=(360, 4))
    table = stacked(**groups).join(pd.DataFrame(noise).add_prefix("item").add_suffix("n"))
    result = mixbn.fit(diary(table, items=list(table.filter(like="item"))), mode="static", seed=1)
    ends = ["item0", "item1"]
    own, other, fitted = (
        mixbn.links(result.groups[name], network)
        .query(f"`from` in {ends} and to in {ends}")
        .squeeze()
        for name, network in (("g0", None), ("g1", None), ("g0", "fitted"))
    )
    assert own["probability"] < mixbn.LEAST_PRESENT < fitted["probability"]
    assert own["bayes_factor"] < 2
    assert (own["evidence"], other["evidence"]) == ("undecided", "present")


def test_a_belief_alone_makes_no_link_present():
    result = mixbn.fit(studies.noise(0, 3), seed=1, knowledge=[("x0", "x1", 1, 0.999)])
    link = mixbn.links(result).iloc[0]
    assert link["probability"] > 0.95 > link["p_sign"]
    assert link["evidence"] == "undecided"


def test_a_covariates_link_is_all_that_it_moves_at_once():
    dose, first, second = np.random.default_rng(0).normal(size=(3, 1000))
    table = pd.DataFrame({"dose": dose, "a": dose + first, "b": dose + first + second})
    result = mixbn.fit(mixbn.read(table, items=["a", "b"], covariates=["dose"]), seed=1)
    moved, direct = (present(result, name).query("`from` == 'dose'") for name in (None, "fitted"))
    np.testing.assert_allclose(moved["weight"], [2**-0.5, 3**-0.5], atol=0.04)
    assert direct["to"].tolist() == ["a"]


def test_a_covariate_that_is_meant_for_one_item_still_reaches_what_follows_from_it():
    dose, first, second = np.random.default_rng(0).normal(size=(3, 1000))
    table = pd.DataFrame({"dose": dose, "a": dose + first, "b": dose + first + second})
    result = mixbn.fit(mixbn.read(table, items=["a", "b"], covariates=["dose:a"]), seed=1)
    assert mixbn.links(result).query("`from` == 'dose'")["to"].tolist() == ["a"]
    moved = mixbn.what_if(result, "dose", 0).table.set_index("item")["estimate"]
    assert moved["b"] == pytest.approx(3**-0.5, abs=0.04)


def test_a_network_without_a_clear_link_may_have_no_connectivity():
    table = mixbn.connectivity(mixbn.fit(studies.noise(0, 5), seed=1))
    assert table.eval("low == estimate == 0 < high").all()


def test_connectivity_and_explained_variance_are_those_that_made_the_data(truth, cohort):
    weights, off = truth.weights(), ~np.eye(6, dtype=bool)
    for row in mixbn.connectivity(cohort).itertuples():
        total = abs(weights[row.network][off]).sum() / (1 if row.network == "temporal" else 2)
        assert row.low < row.estimate < row.high
        assert row.estimate == pytest.approx(total, abs=row.high - row.low)
    expected = {"temporal": 1 - truth.shocks.diagonal() / truth.spread**2}
    for name, covariance in (("contemporaneous", truth.shocks), ("between", truth.means)):
        expected[name] = 1 - 1 / (covariance * np.linalg.inv(covariance)).diagonal()
    for name, rows in mixbn.predictability(cohort).groupby("network"):
        np.testing.assert_allclose(
            rows["estimate"], expected[name], atol=0.2 if name == "between" else 0.04
        )


def test_what_if_does_not_change_with_the_seed(patient):
    other = mixbn.fit(patient.data, seed=2)
    pd.testing.assert_frame_equal(*(mixbn.what_if(own, "Sad").table for own in (patient, other)))
    assert not patient.edges["score"].equals(other.edges["score"])


def test_the_points_of_each_network_slope_like_its_weights(cohort):
    for name in (*mixbn.network_names(cohort), "fitted"):
        link = present(cohort, name).iloc[0]
        points = mixbn.edge_data(cohort, link["from"], link["to"], link["lag"], name)
        assert (len(points) == 150) == (name == "between")
        slope = np.polyfit(points["x_adjusted"], points["y_adjusted"], 1)[0]
        assert slope == pytest.approx(link["weight"], abs=0.06)
