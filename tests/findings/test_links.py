import numpy as np
import pytest

import mixbn
from tests.findings import studies
from tests.findings.naive_draws import naive_draws
from tests.helpers import TEXTBOOK, diary_of, small_series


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


def test_the_adjusted_points_slope_like_the_weight(patient):
    link = mixbn.links(patient).query("kind == 'lagged'").iloc[0]
    points = mixbn.edge_data(patient, link["from"], link["to"], 1)
    assert len(points) == patient.observations.count
    slope = np.polyfit(points["x_adjusted"], points["y_adjusted"], 1)[0]
    assert slope == pytest.approx(link["weight"], abs=0.04)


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
