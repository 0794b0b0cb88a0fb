"""Scouts: extra searches during the warm-up, which reveal modes that no chain has found.

Four chains fall into the same one of two equal modes one time in eight, and then agree perfectly.
"""

import numpy as np

from mixbn.compiling import Bools, Floats
from mixbn.model.bge import family_log_posteriors
from mixbn.model.target import Target

_UNSEEN = 0.005
_FAR_BEHIND = 8.0
"""A mode whose typical log posterior is this much lower is taken to carry no weight."""


def found_rival(target: Target, sightings: Bools, arrows: Floats, sample: Bools) -> bool:
    """Whether a scout stayed somewhere good that the chains never go.

    `sightings` is [scout, moment, child, parent]. `arrows` and `sample` are the chains' arrow
    probabilities and some of their graphs.
    """
    strange = sightings.all(axis=1) & (arrows < _UNSEEN)
    strange |= ~sightings.any(axis=1) & (arrows > 1 - _UNSEEN)
    if not strange.any():
        return False
    usual = family_log_posteriors(target, sample).mean(axis=0)
    for scout in np.flatnonzero(strange.any(axis=(1, 2))):
        lead = family_log_posteriors(target, sightings[scout]).mean(axis=0) - usual
        # Turning an edge moves score between its ends, so they must be weighed together.
        seen = (sample.any(axis=0) | sightings[scout].any(axis=0))[:, : len(arrows)]
        moved = np.abs(sightings[scout].mean(axis=0) - arrows)[:, : len(arrows)] > 0.5
        # A scout may be lost in one part of a large network and have found a rival in another.
        for region in _regions(seen & seen.T | moved | moved.T, strange[scout].any(axis=1)):
            if lead[region].sum() > -_FAR_BEHIND:
                return True
    return False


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
