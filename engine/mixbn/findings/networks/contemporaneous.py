"""How two items go together, given all others and the previous prompt, and in which direction."""

from dataclasses import replace

import numpy as np
from scipy import special

from mixbn.arrays import Bools, Floats
from mixbn.findings.inputs import item_count
from mixbn.findings.networks.estimate import USUAL_WEIGHT, Estimate, of_graph, sparsified
from mixbn.graph.edge_index import at_lag
from mixbn.model.evidence import normal_log_bayes_factor
from mixbn.model.weights import ParameterDraws
from mixbn.results.single import Result

# All are in standard errors. Less is asked of evidence against an arrow than of evidence for it.
_FITS, _SUPPORT = 2.5, 2.5
_FITS_ROUGHLY, _OBJECTION = 6.0, 1.0


def partial_correlations(precision: Floats) -> Floats:
    spread = np.sqrt(precision.diagonal(axis1=-2, axis2=-1))
    return np.asarray(
        np.eye(spread.shape[-1]) - precision / spread[..., None] / spread[..., None, :]
    )


def shock_precisions(draws: ParameterDraws, items: int) -> Floats:
    """[draw, item, item]. It is the same whichever way equivalent graphs point."""
    root = np.eye(items) - draws.coefficients[:, :items, :items]
    root /= np.sqrt(draws.variances[:, :items, None])
    return np.asarray(root.swapaxes(1, 2) @ root)


def contemporaneous(result: Result, draws: ParameterDraws) -> Estimate:
    """Of the links between items. Two parents of one child have a partial correlation too.

    The graph implies that one without having asked the data, so it counts as far as they show it.
    """
    items = item_count(result)
    graph, block = of_graph(result, draws.coefficients), np.s_[..., :items, :items]
    partials = partial_correlations(shock_precisions(draws, items))
    allowed = graph.allowed[block]
    adjacent, shown = graph.draws[block] != 0, allowed * _shown_directly(result)[block]
    married = (partials != 0) & ~adjacent & allowed
    weights, probability, prior = np.zeros_like(graph.draws), graph.probability, graph.prior
    weights[block] = np.where(adjacent, partials, sparsified(partials, shown))
    share = married.sum(axis=0) / np.sum(~adjacent, axis=0).clip(1)
    probability[block] += (1 - probability[block]) * share * shown
    # Before the data, an arrow has half of its link's probability, and a marriage counts half.
    prior[block] += (1 - prior[block]) * -np.expm1(-prior[block] @ prior[block] / 4) / 2
    return replace(graph, draws=weights, probability=probability, prior=prior)


def _shown_directly(result: Result) -> Floats:
    """The probability of each partial correlation, at even odds and with no graph assumed."""
    statistics, nodes = result.problem.statistics, len(result.items)
    partials = partial_correlations(np.linalg.inv(statistics.gram).astype(float))[:nodes, :nodes]
    shares = at_lag(result.observations.shares, 0)
    errors = 1 / np.sqrt(statistics.degrees_of_freedom * np.minimum(shares, shares.T))
    return np.asarray(special.expit(normal_log_bayes_factor(partials, errors, USUAL_WEIGHT)))


def replicable(result: Result, arrows: Bools) -> Bools:
    """Those of these [child, parent] that are assumed, or supported with nothing against them.

    A graph that fits only roughly is sure of directions that rest on its small misfits. So each
    arrow is tested against the other parents of its two ends. Under a → b, a parent of a alone is
    independent of b given a, and a parent of b alone is independent of a. One that fits this, and
    plainly does not fit the reverse, supports the arrow. With correlated shocks, each direction has
    such support.
    """
    parents, kept = result.arrows > 0.5, arrows.copy()
    for child, parent in np.argwhere(at_lag(arrows, 0) & ~result.problem.prior.one_way()):
        others = sorted({*np.flatnonzero(parents[child] | parents[parent])} - {child, parent})
        forward = _misfits(result, parent, child, others)
        backward = _misfits(result, child, parent, others)
        supports = (forward < _FITS) & (backward > forward + _SUPPORT)
        objects = (backward < _FITS_ROUGHLY) & (forward > backward.clip(1) + _OBJECTION)
        kept[child, parent] = supports.any() and not objects.any()
    return kept


def _misfits(result: Result, tail: int, head: int, others: list[int]) -> Floats:
    """How far each of the others is from being a parent of just one end of this arrow."""
    with_tail, with_head = _z_scores(result, tail, others), _z_scores(result, head, [*others, tail])
    return np.minimum(with_tail, with_head[:-1])


def _z_scores(result: Result, child: int, parents: list[int]) -> Floats:
    """The size of each coefficient of one regression, in its standard errors."""
    statistics, family = result.problem.statistics, [*parents, child]
    precision = np.linalg.inv(statistics.gram[np.ix_(family, family)]).astype(float)
    squares = partial_correlations(precision)[-1, :-1] ** 2
    sizes = statistics.degrees_of_freedom * result.observations.shares[child, parents]
    return np.asarray(np.sqrt(sizes * squares / (1 - squares)))
