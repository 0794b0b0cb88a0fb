"""Tempered posteriors: t × (score + prior) + (1 - t) × reference, at an inverse temperature t.

At t = 1 that is the posterior, whatever the reference. The way from one mode to another is through
graphs with spare edges, from a node's parents to its neighbours, so the reference must make those
cheap. But every edge that is merely noise makes neighbouring temperatures less alike.
"""

from typing import NamedTuple

import numpy as np

from mixbn._numba.decorators import inlined_kernel, inner_kernel
from mixbn.arrays import Bools, Floats

_PRIOR_KEPT = 0.3
"""A fully tempered prior would fill large graphs."""
_MOST_LOG_BONUS = 2.6
"""Over the prior. It binds beyond about 40 items, whose spare parents would grow with them."""
_USEFUL_SHARE = 0.1
_FAR_LOG_ODDS = -3.9


class TemperingPath(NamedTuple):
    log_odds: Floats
    """The prior's."""
    reference: Floats


def plain_reference(log_odds: Floats) -> Floats:
    return np.minimum(_PRIOR_KEPT * log_odds, log_odds + _MOST_LOG_BONUS)


def adapted_reference(plain: Floats, usefulness: Floats) -> Floats:
    """Make the edges dear that span more than two links, given how often each earned its place.

    The edges seen to be useful get no bonus. That would be faster, but would hold the hot replicas
    in the modes already found.
    """
    nodes = usefulness.shape[-2]
    links = (usefulness > _USEFUL_SHARE).astype(np.float64)
    same_time = links[..., :nodes]
    same_time += same_time.swapaxes(-1, -2).copy()
    near = links + same_time @ links > 0
    return np.where(near, plain, np.minimum(plain, _FAR_LOG_ODDS))


@inner_kernel
def fill_tempered_odds(path: TemperingPath, inverse_temperature: float, into: Floats) -> None:
    for child in range(into.shape[0]):
        prior, reference, row = path.log_odds[child], path.reference[child], into[child]
        for parent in range(len(row)):
            row[parent] = (
                inverse_temperature * prior[parent] + (1 - inverse_temperature) * reference[parent]
            )


@inlined_kernel
def tempered_log_prior(path: TemperingPath, graph: Bools, child: int) -> float:
    """The part of a family's log prior that is tempered, as the score is."""
    total = 0.0
    for parent in range(graph.shape[1]):
        if graph[child, parent]:
            total += path.log_odds[child, parent] - path.reference[child, parent]
    return total
