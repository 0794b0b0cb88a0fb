"""Findings on groups, covariates and networks solved by target."""

import io

import networkx
import numpy as np
import pandas as pd
import pytest
import xarray

import mixbn
from mixbn.findings.checks.holdout import split
from tests.findings.cohorts import brief_fit, diary, people, two_groups

OF_ONE_NETWORK = {
    **dict.fromkeys(["links", "sentences", "strengths", "loops"], ()),
    **dict.fromkeys(["sufficiency", "forecast_check", "sensitivity"], ()),
    "what_if": ("x0",),
    "edge_data": ("x0", "x1", 1),
}


@pytest.fixture(scope="module")
def cohort():
    table = two_groups(0, (6, 6), shift=-0.9, spread=0.05, items=3)
    return diary(table.replace({"group": {"b": "später"}}))


@pytest.fixture(scope="module")
def coupled(cohort):
    return mixbn.fit(cohort, seed=1, iterations=2000)


@pytest.fixture(scope="module")
def by_target():
    data = diary(people(0, 2), group=None, regulators=["x0", "x1"])
    return mixbn.fit(data, seed=1, centre="together", **mixbn.PRESETS["ingham"])


@pytest.mark.parametrize(("name", "arguments"), OF_ONE_NETWORK.items())
def test_a_finding_on_one_network_says_what_it_needs(coupled, by_target, name, arguments):
    for result, message in ((coupled, "choose a group"), (by_target, "target by target")):
        with pytest.raises(mixbn.InputError, match=message):
            getattr(mixbn, name)(result, *arguments)


def test_one_group_and_pooled_groups_are_single_networks(cohort, coupled):
    pooled = brief_fit(cohort, pooling="pooled")
    for result, held_out in ((coupled.groups["a"], 90), (pooled, 180)):
        found = {name: getattr(mixbn, name)(result, *own) for name, own in OF_ONE_NETWORK.items()}
        assert found["forecast_check"].held_out == held_out
        assert found["sensitivity"].table["holds"].any()
        assert ("This group alone" in found["sensitivity"].table) == (result is not pooled)
        assert "--group group" in mixbn.command(result)
    assert "all groups pooled" in mixbn.methods(pooled)
    assert mixbn.methods(coupled.groups["a"]).endswith("the group 'a'.")
    for fact in ("2 groups", "of 354 each", "hypernetwork", "within each group", "max-T"):
        assert fact in mixbn.methods(coupled)


def test_groups_reach_every_export(cohort, coupled):
    book = pd.read_excel(io.BytesIO(mixbn.edges_xlsx(coupled)), None, engine="openpyxl")
    assert {"coupling", "hypernetwork", "differences"} < set(book)
    assert book["differences"]["differs"].any()
    assert set(book["links"]["group"]) == {"a", "später"}
    graph = networkx.read_graphml(io.BytesIO(mixbn.graphml(coupled)), force_multigraph=True)
    assert {group for *_, group in graph.edges(data="group")} == {"a", "später", None}
    assert graph.graph["coupling of a"] == coupled.coupling["mean"][0]
    assert graph.nodes["x1"]["x"] == mixbn.layout(coupled)["x1"][0]
    for result in (brief_fit(cohort), coupled):
        traces = xarray.load_dataset(io.BytesIO(mixbn.traces_netcdf(result)), engine="scipy")
        last = result.groups["später"].traces.values["edges"][:, -1]
        np.testing.assert_array_equal(traces["edges"].sel(group="später")[:, -1], last)
        assert ("coupling" in traces) == result.coupled


def test_a_network_solved_by_target_is_described_and_exported(by_target):
    text = mixbn.methods(by_target)
    for fact in ("inverse-gamma score", "Poisson", "2 regulators", "centred together", "exactly"):
        assert fact in text
    assert "--score nig" in mixbn.command(by_target)
    book = pd.read_excel(io.BytesIO(mixbn.edges_xlsx(by_target)), None, engine="openpyxl")
    assert (len(book["edges"]), len(book["regulators"])) == (8, 2)
    graph = networkx.read_graphml(io.BytesIO(mixbn.graphml(by_target)))
    assert len(graph.edges) == (by_target.edges["score"] >= mixbn.LEAST_PRESENT).sum() > 0
    with pytest.raises(mixbn.InputError, match="no chains"):
        mixbn.traces_netcdf(by_target)


def test_any_result_can_be_evaluated(coupled, by_target):
    edges = [("x0", "x1", 0), ("x1", "x2", 0), *((item, item, 1) for item in coupled.items)]
    truth = pd.DataFrame(edges, columns=["from", "to", "lag"])
    both = pd.concat([truth.assign(group=name) for name in coupled.groups])
    assert mixbn.evaluate(coupled, both).auroc > 0.9
    assert set(mixbn.evaluate(coupled.groups["a"], both).edges["group"]) == {"a"}
    assert mixbn.evaluate(by_target, truth).out_of_reach >= 3


@pytest.mark.slow
@pytest.mark.parametrize("mode", mixbn.MODES)
def test_a_covariate_predicts_and_is_never_predicted(mode):
    table = people(0, 1, items=3, rows=300)
    table["dose"] = np.random.default_rng(0).normal(size=len(table))
    table["x2"] += 2 * table["dose"]
    result = mixbn.fit(diary(table, group=None, covariates=["dose"]), mode=mode, seed=0)
    link = mixbn.links(result).query("`from` == 'dose'")
    assert (link.iloc[0]["to"], link["directed"].all(), len(link)) == ("x2", True, 3)
    assert any("Higher dose goes with higher x2" in line for line in mixbn.sentences(result))
    strength = mixbn.strengths(result).query("measure == 'same time'").set_index("item")["estimate"]
    assert strength["x2"] < 0.5 < strength["dose"]
    response = mixbn.what_if(result, "dose")
    assert response.table.query("step == 0 and item == 'x2'")["low"].item() > 0.7
    assert "nothing else moves" not in response.assumptions
    assert mixbn.edge_data(result, "dose", "x2", 0).corr().loc["x", "y"] > 0.7
    with pytest.raises(mixbn.InputError, match="has no edge"):
        mixbn.edge_data(result, "x2", "dose", 0)
    assert "With 3 items" in mixbn.sufficiency(result).detail
    assert "Covariates ('dose')" in mixbn.methods(result)
    assert (mixbn.forecast_check(result).table["error_change"][1:] < -0.1).all()
    assert mixbn.sensitivity(result).table.query("`from` == 'dose'")["holds"].any()


def test_held_out_series_are_centred_as_the_fit_was():
    table = people(0, 4, items=3)
    table["x0"] += 10 * table["id"].str[1:].astype(int)
    for centre, spread in (("each", 0), ("together", 1)):
        preparation = mixbn.Preparation(centre=centre, trend="none")
        parts = split(diary(table, group=None), preparation)
        means = pd.Series(parts.later[:, 0]).groupby(parts.series).mean()
        assert means.std(ddof=0) == pytest.approx(spread, abs=0.45)
        assert len(parts.later) == 60


def test_only_measured_time_points_are_forecast():
    table = people(0, 4, items=3).rename(columns={"day": "time"})
    check = mixbn.forecast_check(brief_fit(diary(table, group=None), resample=0.5))
    assert check.held_out == 60
    assert "Only measured time points" in check.detail
