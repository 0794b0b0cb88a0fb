"""The links of the graph that the chains sampled."""

from typing import TypeVar

import numpy as np

from mixbn.compiling import Bools, Floats
from mixbn.findings.draws import MOST_DRAWS, item_count, parameter_draws
from mixbn.findings.networks.estimate import Estimate
from mixbn.graph.edge_index import either_way
from mixbn.model.evidence import prior_links
from mixbn.model.weights import Draws
from mixbn.run.result import Result

SUPPORTED_DIRECTION = 0.9
_Array = TypeVar("_Array", Bools, Floats)


def fitted_draws(result: Result, most: int = MOST_DRAWS) -> Draws:
    return parameter_draws(result.problem, result.graphs, result.problem.settings.seed or 0, most)


def of_graph(result: Result, coefficients: Floats) -> Estimate:
    """A same-time link has the coefficient of whichever arrow a graph gives it."""
    target, items = result.problem.target, item_count(result)
    scores, doubted = np.zeros(target.allowed.shape), np.zeros_like(target.allowed)
    scores[result.problem.cells] = np.nan_to_num(result.scores)
    doubted[result.problem.cells] = ~result.trusted
    child, parent = np.indices(scores.shape)
    probability, reverse = either_way(result.arrows), _reversed(scores)
    leads = (scores > reverse) | ((scores == reverse) & (parent < child))
    compelled = np.minimum(probability - reverse, scores).clip(0)
    one_way = parent >= items
    p_direction = np.where(one_way, 1, compelled / np.where(probability > 0, probability, np.nan))
    draws = coefficients.copy()
    draws[:, :items, :items] += coefficients[:, :items, :items].swapaxes(1, 2)
    return Estimate(
        listed=target.allowed & (leads | ~_reversed(target.allowed)),
        draws=draws,
        probability=probability,
        prior=prior_links(target),
        decisive_shares=result.observations.decisive_shares,
        required=target.required | _reversed(target.required),
        trusted=~(doubted | _reversed(doubted)),
        p_direction=p_direction,
        directed=one_way | ((p_direction >= SUPPORTED_DIRECTION) & (probability > 0.5)),
        is_sampled=bool(result.draws),
    )


def _reversed(arrows: _Array) -> _Array:
    """A lagged arrow has no reverse."""
    reverse = np.zeros_like(arrows)
    reverse[:, : len(arrows)] = arrows[:, : len(arrows)].T
    return reverse
