"""The NIG score and the Poisson prior against numerical integration."""

import math

import numpy as np
import pytest
from scipy import special, stats

import mixbn
from mixbn.model.nig import fit_of, look_up
from mixbn.model.size_prior import log_set_priors
from mixbn.samplers.nodewise.regression import make_design
from tests.samplers.nodewise import brute


@pytest.mark.parametrize(
    ("rows", "size", "prior"),
    [
        (20, 0, (1, 0.1, 2, 5)),
        (20, 3, (1, 0.1, 2, 5)),
        (6, 9, (1, 0.1, 2, 5)),
        (200, 40, (1, 0.1, 2, 5)),
        (3000, 2, (1, 0.1, 2, 5)),
        (30, 2, (4, 0.001, 0.5, 0.01)),
        (30, 2, (0.01, 50, 100, 1e4)),
    ],
)
@pytest.mark.parametrize("signal", [0, 0.3, 30])
def test_the_table_is_the_integral(rows, size, prior, signal):
    rng = np.random.default_rng(rows)
    x = rng.normal(size=(rows, size))
    y = 0.1 + (signal * x.sum(axis=1) + rng.normal(size=rows)) / (1 + signal)
    names = ("nig_freedom", "nig_scale", "nig_signal_shape", "nig_signal_scale")
    settings = mixbn.Settings(score="nig", **dict(zip(names, prior, strict=True)))
    design, _ = make_design(x, y[:, None], rows, size, settings)
    with_one = np.column_stack([np.ones(rows), x])
    left = y - with_one @ np.linalg.lstsq(with_one, y)[0]
    (freedom, scale), power = prior[:2], design.dof
    fit = fit_of(power, (scale + left @ left) / (scale + y @ y))
    constant = math.lgamma(power) - math.lgamma(freedom / 2) - rows / 2 * math.log(math.pi)
    constant += freedom / 2 * math.log(scale) - power * math.log(scale + y @ y)
    found = constant + look_up(design.table[size], design.shift, fit)
    assert found == pytest.approx(brute.nig_by_quadrature(y, x, *prior), abs=3e-8, rel=0)


def test_the_reference_formula_is_the_density_of_the_model():
    rng = np.random.default_rng(0)
    x, y, signal = rng.normal(size=(8, 2)), rng.normal(size=8), 3.0
    design = np.column_stack([np.ones(8), x])
    covariance = np.eye(8) + signal * design @ np.linalg.pinv(design)
    density = stats.multivariate_t(shape=0.1 * covariance, df=1).logpdf(y)
    assert brute.nig_given_signal(y, x, signal) == pytest.approx(density)


@pytest.mark.parametrize(
    ("candidates", "fan_in", "shape", "rate"),
    [(23, 3, 1, 0.5), (4, None, 1, 0.5), (2, 5, 0.3, 0.05), (40, 6, 30, 10)],
)
def test_the_size_prior_is_the_integral(candidates, fan_in, shape, rate):
    found = np.exp(log_set_priors(candidates, fan_in, shape, rate))
    most = min(fan_in or candidates, candidates)
    expected = [brute.poisson_chance(size, most, shape, rate) for size in range(most + 1)]
    np.testing.assert_allclose(found * special.comb(candidates, range(most + 1)), expected, 1e-6)


def test_without_a_binding_limit_sizes_are_negative_binomial():
    sizes = np.arange(200)
    found = log_set_priors(800, None, 1, 0.5)[sizes] + np.log(special.comb(800, sizes))
    np.testing.assert_allclose(found, stats.nbinom.logpmf(sizes, 1, 1 / 3), atol=1e-7)
