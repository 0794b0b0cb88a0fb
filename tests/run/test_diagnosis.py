""" "Converged" is a promise, and is held here against the exact posterior."""

import numpy as np
import pytest

import mixbn
from tests.helpers import diary_of, small_series
from tests.samplers.modes import chains_only, two_modes


def error(result):
    exact = mixbn.fit(result.data, result.settings, sampler="exact", iterations=None)
    return np.abs(result.scores - exact.scores).max()


@pytest.mark.slow
def test_it_holds_in_19_runs_of_20():
    data = diary_of(small_series(7, rows=50))
    exact = mixbn.fit(data, sampler="exact", seed=0).scores
    results = [mixbn.fit(data, seed=seed) for seed in range(60)]
    assert all(result.converged and result.replicas == 1 for result in results)
    assert sum(np.abs(result.scores - exact).max() > 0.05 for result in results) <= 3
    spread = np.std([result.scores for result in results], axis=0)
    stated = np.mean([result.edges["mc_error"] for result in results], axis=0)
    np.testing.assert_allclose(stated[spread > 0.005], spread[spread > 0.005], rtol=0.35)


@pytest.mark.slow
@pytest.mark.parametrize("tilt", [0.0, 1.7])
@chains_only()
def test_tempering_starts_by_itself_and_weighs_far_apart_modes(tilt):
    data, settings = two_modes(seed=3, rows=3000, tilt=tilt)
    plain = mixbn.fit(data, settings, tempering="never", iterations=3000, seed=1)
    assert not plain.converged
    assert plain.verdict.stuck
    result = mixbn.fit(data, settings, seed=1)
    assert result.converged
    assert result.replicas > 1
    assert result.traces.warm_up_steps == result.steps - result.draws > 900
    assert error(result) < 0.05


@pytest.mark.parametrize("tilt", [0.0, 1.7])
def test_independent_draws_weigh_them_in_19_runs_of_20(tilt):
    data, settings = two_modes(seed=3, rows=3000, tilt=tilt)
    exact = mixbn.fit(data, settings, sampler="exact", seed=0).scores
    results = [mixbn.fit(data, settings, seed=seed) for seed in range(1, 21)]
    assert all(result.converged and result.steps == result.draws for result in results)
    assert sum(np.abs(result.scores - exact).max() > 0.05 for result in results) <= 1


@pytest.mark.slow
def test_chains_that_agree_by_luck_are_caught_by_the_pilot_chains():
    data, settings = two_modes(seed=3, rows=3000)
    plain = settings.replace(tempering="never", chains=2, iterations=2000)
    results = [mixbn.fit(data, plain, seed=seed) for seed in range(12)]
    agreeing = [result for result in results if result.verdict.precision < 0.05]
    assert agreeing
    assert error(agreeing[0]) > 0.3
    assert not any(result.converged for result in agreeing)
    assert "good networks that they do not yet travel" in agreeing[0].explanation.detail
