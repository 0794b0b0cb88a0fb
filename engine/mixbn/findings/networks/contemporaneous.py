"""Partial correlations: how two items go together, given all the others and the previous prompt."""

from dataclasses import replace

import numpy as np
from scipy import special

from mixbn.arrays import Floats
from mixbn.findings.inputs import item_count
from mixbn.findings.networks.estimate import USUAL_WEIGHT, Estimate, sparsified
from mixbn.findings.networks.fitted import of_graph
from mixbn.graph.edge_index import at_lag
from mixbn.model.evidence import normal_log_bayes_factor
from mixbn.model.weights import ParameterDraws
from mixbn.results.single import Result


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
