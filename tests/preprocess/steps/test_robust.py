import numpy as np
import pytest

import mixbn
from mixbn.preprocess.steps.robust import row_weights
from mixbn.preprocess.steps.straight_lining import straight_lined
from tests.findings.hard_diaries import ITEMS, diary

ONE_PERSON = np.zeros(80, dtype=np.int64)


@pytest.mark.parametrize("row", [[4] * 8, [1] * 8, [7, 6, 7, 7, 6, 7, 7, np.nan]])
def test_a_straight_line_is_found_among_varied_answers(row):
    answers = 1.0 + np.random.default_rng(0).binomial(6, 0.5, (80, 8))
    answers[[3, 50]] = row
    assert np.flatnonzero(straight_lined(answers, ONE_PERSON)).tolist() == [3, 50]


def test_having_no_symptoms_is_not_careless():
    rng = np.random.default_rng(0)
    mostly_well = rng.poisson(0.3, (80, 12)).astype(float)
    recovered = rng.integers(1, 5, (80, 12)) * (np.arange(80) < 50)[:, None] * 1.0
    assert (mostly_well == 0).all(axis=1).any()
    assert not straight_lined(mostly_well, ONE_PERSON).any()
    assert not straight_lined(recovered, ONE_PERSON).any()


def test_only_a_row_that_is_far_on_most_items_gets_no_weight():
    residuals = np.random.default_rng(0).normal(size=(200, 8))
    residuals[0], residuals[1, :3] = 6, 6
    weights = row_weights(residuals)
    assert weights[0] == 0 < weights[1] < 0.6
    assert weights[2:].min() > 0.4
    assert weights[2:].mean() > 0.95


def test_someone_who_uses_the_whole_scale_does_not_outweigh_the_rest():
    table = diary(people=20, days=14)
    loud = table["id"] == 1
    table.loc[loud, "b"] = table.loc[loud, "a"]
    table.loc[loud, ITEMS] *= 8

    def correlation(**options):
        preparation = mixbn.Preparation(robust=False, **options)
        return mixbn.prepare(mixbn.read(table, items=ITEMS), preparation, lagged=False).covariance[
            0, 1
        ]

    assert correlation(own_scales=False) > 0.6
    assert correlation() == pytest.approx(1 / 20, abs=0.06)


def test_people_who_disagree_are_worth_fewer_rows():
    rng = np.random.default_rng(0)
    alike = diary(people=40, days=14)
    differing = alike.copy()
    for _, rows in alike.groupby("id"):
        mixing = np.eye(8) + rng.normal(0, 0.15, (8, 8))
        differing.loc[rows.index, ITEMS] = rows[ITEMS].to_numpy() @ mixing
    one, other = (
        mixbn.prepare(mixbn.read(t, items=ITEMS), lagged=False) for t in (alike, differing)
    )
    assert one.effective_count > 0.85 * one.count
    # A correlation varies by 2 × 0.15² between people, and by 1 / 63 within one: about 3.5 times.
    assert other.count / other.effective_count == pytest.approx(3.5, rel=0.3)


def test_a_crisis_and_items_that_move_together_are_not_careless():
    rng = np.random.default_rng(0)
    crisis = 1.0 + rng.binomial(6, 0.25, (80, 8))
    crisis[30:45] = rng.integers(6, 8, (15, 8))
    together = np.round(4 + 1.3 * rng.normal(size=(80, 1)) + 0.8 * rng.normal(size=(80, 6)))
    assert not straight_lined(crisis, ONE_PERSON).any()
    assert straight_lined(together.clip(1, 7), ONE_PERSON).sum() <= 1
