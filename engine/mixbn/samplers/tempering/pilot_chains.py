"""Scouts: extra searches during the warm-up, which reveal modes that no chain has found.

Four chains fall into the same one of two equal modes one time in eight, and then agree perfectly.
"""

from collections.abc import Callable

import numpy as np

from mixbn.arrays import Bools, Floats

_UNSEEN = 0.005
_FAR_BEHIND = 8.0
"""A mode whose typical log posterior is this much lower is taken to carry no weight."""


def found_rival(
    by_node: Callable[[Bools], Floats], sightings: Bools, arrows: Floats, sample: Bools
) -> bool:
    """Whether a scout stayed somewhere good that the chains never go.

    `sightings` holds the graphs [scout, moment]. `arrows` and `sample` are the chains' arrow
    probabilities and some of their graphs. `by_node` gives log posteriors [graph, node].
    """
    strange = sightings.all(axis=1) & (arrows < _UNSEEN)
    strange |= ~sightings.any(axis=1) & (arrows > 1 - _UNSEEN)
    if not strange.any():
        return False
    usual, nodes = by_node(sample).mean(axis=0), arrows.shape[-2]
    for scout in np.flatnonzero(strange.reshape(len(strange), -1).any(axis=1)):
        lead = by_node(sightings[scout]).mean(axis=0) - usual
        # Turning an edge moves score between its ends, so they must be weighed together.
        seen = (_in_any(sample) | _in_any(sightings[scout]))[:, :nodes]
        moved = _in_any(np.abs(sightings[scout].mean(axis=0) - arrows) > 0.5)[:, :nodes]
        # A scout may be lost in one part of a large network and have found a rival in another.
        seeds = np.asarray(_in_any(strange[scout]).any(axis=1))
        for region in _regions(seen & seen.T | moved | moved.T, seeds):
            if lead[region].sum() > -_FAR_BEHIND:
                return True
    return False


def _in_any(graphs: Bools) -> Bools:
    return np.asarray(graphs.reshape(-1, *graphs.shape[-2:]).any(axis=0))


def _regions(linked: Bools, seeds: Bools) -> list[Bools]:
    """The groups of nodes that links join to each seed."""
    regions, seeds = [], seeds.copy()
    while seeds.any():
        region = np.arange(len(seeds)) == seeds.argmax()
        while (beyond := linked[region].any(axis=0) & ~region).any():
            region |= beyond
        regions.append(region)
        seeds &= ~region
    return regions
