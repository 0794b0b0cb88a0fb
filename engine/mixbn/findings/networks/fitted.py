"""The links of the graph that the chains sampled."""

import numpy as np

from mixbn.arrays import Floats
from mixbn.findings.draws import fitted_draws
from mixbn.findings.inputs import item_count, once_for_chains
from mixbn.findings.networks.estimate import Estimate
from mixbn.graph.edge_index import either_way, reverse
from mixbn.model.evidence import prior_links
from mixbn.results.single import Result

SUPPORTED_DIRECTION = 0.9


@once_for_chains
def fitted(result: Result) -> Estimate:
    return of_graph(result, fitted_draws(result).coefficients)


def of_graph(result: Result, coefficients: Floats) -> Estimate:
    """A same-time link has the coefficient of whichever arrow a graph gives it."""
    prior, items = result.problem.prior, item_count(result)
    forward, doubted = np.zeros(prior.allowed.shape), np.zeros_like(prior.allowed)
    forward[result.problem.cells] = np.nan_to_num(result.scores)
    doubted[result.problem.cells] = ~result.trusted
    child, parent = np.indices(forward.shape)
    probability, backward = either_way(result.arrows), reverse(forward)
    leads = (forward > backward) | ((forward == backward) & (parent < child))
    compelled = np.minimum(probability - backward, forward).clip(0)
    one_way = parent >= items
    p_direction = np.where(one_way, 1, compelled / np.where(probability > 0, probability, np.nan))
    draws = coefficients.copy()
    draws[:, :items, :items] += coefficients[:, :items, :items].swapaxes(1, 2)
    return Estimate(
        listed=prior.allowed & (leads | ~reverse(prior.allowed)),
        draws=draws,
        probability=probability,
        prior=prior_links(prior),
        decisive_shares=result.observations.decisive_shares,
        required=prior.required | reverse(prior.required),
        trusted=~(doubted | reverse(doubted)),
        p_direction=p_direction,
        directed=one_way | ((p_direction >= SUPPORTED_DIRECTION) & (probability > 0.5)),
        is_sampled=bool(result.draws),
    )
