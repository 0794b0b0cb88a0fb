import pytest

import mixbn
from tests.helpers import diary_of, small_series


@pytest.mark.parametrize("check", ["sufficiency", "forecast_check", "sensitivity"])
def test_progress_can_cancel(small, check):
    def cancel(share):
        if share > 0.3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        getattr(mixbn, check)(small, cancel)


def test_reruns_work_where_a_fan_in_has_networks_drawn_afresh():
    result = mixbn.fit(diary_of(small_series(4, 80)), fan_in=2, seed=1)
    assert mixbn.sensitivity(result).runs["converged"].all()
    assert mixbn.forecast_check(result).table["converged"].all()
