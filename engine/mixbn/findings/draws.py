"""Joint draws of graph and coefficients, and their summaries."""

import numpy as np

from mixbn.arrays import Bools, Floats
from mixbn.findings.inputs import require_draws
from mixbn.model.weights import ParameterDraws, draw_parameters
from mixbn.problems.single import NetworkProblem
from mixbn.results.single import Result

_MOST_COEFFICIENTS = 6_000_000
MOST_DRAWS = 1000
_FEWEST_DRAWS = 40
"""Fewer would have no 95% interval, however large the network."""


def joint_draws(result: Result) -> ParameterDraws:
    """Of the fitted model, one for each graph. The same result always gives the same draws."""
    require_draws(result)
    rng = np.random.default_rng(result.problem.settings.seed)
    graphs = _thinned(result.graphs, len(result.graphs))
    return draw_parameters(result.problem.statistics, graphs, rng)


def fitted_draws(result: Result, most: int = MOST_DRAWS) -> ParameterDraws:
    return parameter_draws(result.problem, result.graphs, result.problem.settings.seed or 0, most)


def parameter_draws(problem: NetworkProblem, graphs: Bools, seed: int, most: int) -> ParameterDraws:
    """As many for every fit of this size, each link as uncertain as its own effective size."""
    if not len(graphs):
        graphs = np.zeros((1, *problem.posterior.shape), np.bool_)
    # Groups that shared their random numbers would seem to differ more surely than they do.
    rng = np.random.default_rng([seed, *problem.group.encode()])
    shares = problem.observations.shares
    return draw_parameters(problem.statistics, _thinned(graphs, most), rng, shares)


def _thinned(graphs: Bools, most: int) -> Bools:
    """As many as fit in memory, spread over all. They are repeated if there are too few."""
    count = min(max(_MOST_COEFFICIENTS // graphs[0].size, _FEWEST_DRAWS), most)
    return np.asarray(graphs[np.arange(count) * len(graphs) // count])


def summarised(draws: Floats) -> dict[str, Floats]:
    """The median and 95% interval over the first axis, as flat columns."""
    # Weibull's rule covers 95% on average also with few draws, where the usual one is too narrow.
    flat = draws.reshape(len(draws), -1)
    levels = np.quantile(flat, [0.5, 0.025, 0.975], axis=0, method="weibull")
    return dict(zip(("estimate", "low", "high"), levels, strict=True))


def interval_around(mean: Floats, draws: Floats) -> tuple[Floats, Floats]:
    """Stretched to hold the mean, which lies outside if under 2.5% of the graphs have a link."""
    _, low, high = summarised(draws).values()
    return np.minimum(low, mean), np.maximum(high, mean)


def interval_given_link(draws: Floats) -> Floats:
    """By the rule of `summarised`, over the draws that are not 0. numpy's nanquantile is slow."""
    ordered = np.sort(np.where(draws == 0, np.nan, draws), axis=0)
    counts = np.count_nonzero(draws, axis=0)
    places = (np.outer([0.025, 0.975], counts + 1) - 1).clip(0, (counts - 1).clip(0))
    below, above = (
        np.take_along_axis(ordered, end(places).astype(int), 0) for end in (np.floor, np.ceil)
    )
    return np.asarray(below + places % 1 * (above - below))
