import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy.signal import lfilter

from mixbn.diagnostics.mixing import mixing


def autoregressive(correlation, shape, seed=0):
    noise = np.random.default_rng(seed).normal(size=shape)
    return lfilter([1], [1, -correlation], noise)


@pytest.mark.parametrize("correlation", [0.3, 0.9])
@pytest.mark.parametrize("shift", [0.0, 1.0])
def test_r_hat_and_ess_match_arviz(correlation, shift):
    series = autoregressive(correlation, (4, 1000)) - 1e5
    series[0] += shift
    found = mixing(series[None])
    assert found.r_hat[0] == pytest.approx(array_stats.rhat(series, method="split"), rel=1e-6)
    assert found.ess[0] == pytest.approx(array_stats.ess(series, method="mean"), rel=0.03)


def test_errors_match_the_spread_of_the_means():
    series = autoregressive(0.5, (3000, 4, 32))
    error = np.sqrt(np.mean(mixing(series).error ** 2))
    assert error == pytest.approx(series.mean(axis=(1, 2)).std(), rel=0.15)


def test_a_constant_raises_no_alarm_but_chains_stuck_apart_do():
    series = np.ones((2, 4, 32))
    series[1, 0] = 0
    found = mixing(series)
    assert (found.error[0], found.r_hat[0]) == (0, 1)
    assert found.error[1] > 0.2
    assert found.r_hat[1] == np.inf


def test_too_few_points_give_nan():
    assert np.isnan(mixing(np.ones((1, 4, 3)))).all()
