import numpy as np

import mixbn
from tests.findings import studies
from tests.helpers import diary_of


def test_a_link_made_by_drift_does_not_hold():
    values = np.random.default_rng(0).normal(size=(150, 4))
    values[:, :2] += np.linspace(0, 6, 150)[:, None]
    values[:, 3] += values[:, 2]
    result = mixbn.fit(diary_of(studies.named(values)), mode="static", trend="none", seed=0)
    check = mixbn.sensitivity(result)
    present = check.table.query("evidence == 'present'")
    holds = {min(row["from"], row["to"]): row["holds"] for _, row in present.iterrows()}
    assert holds == {"x0": False, "x2": True}
    assert check.headline.endswith("1 of the 2 clear ones")


def test_reruns_that_run_out_of_time_are_named(small):
    check = mixbn.sensitivity(small, seconds=1e-9)
    assert not check.runs["converged"].any()
    assert not check.table["holds"].any()
    assert "'Drift removed'" in check.detail
