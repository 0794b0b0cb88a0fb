"""Which same-time arrows another sample would point the same way.

A graph that fits only roughly is sure of directions that rest on its small misfits. So each arrow
is tested against the other parents of its two ends. Under a → b, a parent of a alone is independent
of b given a, and a parent of b alone is independent of a. One that fits this, and plainly does not
fit the reverse, supports the arrow. With correlated shocks, each direction has such support.
"""

import numpy as np

from mixbn.arrays import Bools, Floats
from mixbn.findings.networks.contemporaneous import partial_correlations
from mixbn.graph.edge_index import at_lag
from mixbn.results.single import Result

# All are in standard errors. Less is asked of evidence against an arrow than of evidence for it.
_FITS, _SUPPORT = 2.5, 2.5
_FITS_ROUGHLY, _OBJECTION = 6.0, 1.0


def replicable(result: Result, arrows: Bools) -> Bools:
    """Those of these [child, parent] that are assumed, or supported with nothing against them."""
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
