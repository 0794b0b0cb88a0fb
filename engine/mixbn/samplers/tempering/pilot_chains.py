"""Pilot chains: extra searches during the warm-up, which reveal modes that no chain has found.

Four chains fall into the same one of two equal modes one time in eight, and then agree perfectly.
"""

from collections.abc import Callable

import numpy as np

from mixbn.arrays import Bools, Floats

_UNSEEN = 0.005
_FAR_BEHIND = 8.0
"""A mode whose typical log posterior is this much lower is taken to carry no weight."""


def found_other_mode(
    by_node: Callable[[Bools], Floats], pilot_samples: Bools, arrows: Floats, sample: Bools
) -> bool:
    """Whether a pilot chain stayed somewhere good that the chains never go.

    `pilot_samples` holds the graphs [pilot, moment]. `arrows` and `sample` are the chains'
    arrow probabilities and some of their graphs. `by_node` gives log posteriors [graph, node].
    """
    strange = pilot_samples.all(axis=1) & (arrows < _UNSEEN)
    strange |= ~pilot_samples.any(axis=1) & (arrows > 1 - _UNSEEN)
    if not strange.any():
        return False
    # Imported late, as few runs get here and it would slow the start of all.
    from scipy.sparse import csgraph

    usual, nodes = by_node(sample).mean(axis=0), arrows.shape[-2]
    for pilot in np.flatnonzero(strange.reshape(len(strange), -1).any(axis=1)):
        lead = by_node(pilot_samples[pilot]).mean(axis=0) - usual
        # Reversing an edge moves score between its ends, so they must be weighed together.
        seen = (_in_any(sample) | _in_any(pilot_samples[pilot]))[:, :nodes]
        moved = _in_any(np.abs(pilot_samples[pilot].mean(axis=0) - arrows) > 0.5)[:, :nodes]
        # It may be lost in one part of a large network and have found a mode in another.
        seeds = np.asarray(_in_any(strange[pilot]).any(axis=1))
        _, regions = csgraph.connected_components(seen & seen.T | moved, directed=False)
        if any(lead[regions == region].sum() > -_FAR_BEHIND for region in set(regions[seeds])):
            return True
    return False


def _in_any(graphs: Bools) -> Bools:
    return np.asarray(graphs.reshape(-1, *graphs.shape[-2:]).any(axis=0))
