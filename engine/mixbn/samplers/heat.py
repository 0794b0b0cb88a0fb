"""Heated posteriors: heat × (score + prior) + (1 - heat) × reference, with odds for each edge.

At heat 1 that is the posterior, whatever the reference. The way from one mode to another is through
graphs with spare edges, so the reference must make those cheap. But every edge that is merely noise
makes neighbouring heats less alike, so it should make no others cheap.
"""

from typing import NamedTuple

import numpy as np

from mixbn.compiling import Bools, Floats, inlined_kernel, inner_kernel

_PRIOR_KEPT = 0.3
"""A fully heated prior would fill large graphs."""
_FLATTENING = 0.3
_CHANCES = (0.02, 0.5)


class Heating(NamedTuple):
    log_odds: Floats
    """The prior's."""
    reference: Floats


def plain_reference(log_odds: Floats) -> Floats:
    return _PRIOR_KEPT * log_odds


def learnt_reference(usefulness: Floats) -> Floats:
    """From the share of graphs in which each edge earned its place. It favours no direction."""
    shares = usefulness.copy()
    same_time = shares[..., : shares.shape[-2]]
    same_time[:] = np.maximum(same_time, same_time.swapaxes(-1, -2))
    chances = np.clip(shares**_FLATTENING, *_CHANCES)
    return np.asarray(np.log(chances / (1 - chances)))


@inner_kernel
def fill_heated_odds(heating: Heating, heat: float, into: Floats) -> None:
    for child in range(into.shape[0]):
        prior, reference, row = heating.log_odds[child], heating.reference[child], into[child]
        for parent in range(len(row)):
            row[parent] = heat * prior[parent] + (1 - heat) * reference[parent]


@inlined_kernel
def heated_prior(heating: Heating, graph: Bools, child: int) -> float:
    """The part of a family's log prior that the heat multiplies, as it does the score."""
    total = 0.0
    for parent in range(graph.shape[1]):
        if graph[child, parent]:
            total += heating.log_odds[child, parent] - heating.reference[child, parent]
    return total
