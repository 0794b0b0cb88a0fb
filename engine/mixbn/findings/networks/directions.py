"""Which same-time arrows another sample would point the same way.

A graph that fits only roughly is sure of directions that rest on its small misfits. So an arrow also
needs a witness: a third variable that it explains, and that the reverse arrow plainly cannot. Under
a → b, a parent of a is unrelated to b given a, and a parent of b alone is unrelated to a.
"""

import numpy as np

from mixbn.compiling import Bools, Floats, Ints
from mixbn.data.observations import LEAST_SHARE
from mixbn.run.result import Result

UNRELATED, WITNESS_MARGIN, OBJECTION_MARGIN = 2.0, 3.0, 1.5
"""In standard errors."""


def replicable(result: Result, arrows: Bools) -> Bools:
    """Those of these [child, parent] that have a witness, and no variable that speaks against."""
    target, parents = result.problem.target, result.arrows > 0.5
    kept = arrows.copy()
    for child, parent in np.argwhere(arrows[:, : len(arrows)] & ~target.one_way()):
        others = np.setdiff1d(np.flatnonzero(parents[child] | parents[parent]), [child, parent])
        forward, backward = _misfits(result, parent, child, others)
        witnesses = (forward < UNRELATED) & (backward - forward > WITNESS_MARGIN)
        kept[child, parent] = witnesses.any() and np.all(forward - backward < OBJECTION_MARGIN)
    return kept


def _misfits(result: Result, source: int, target: int, others: Ints) -> tuple[Floats, Floats]:
    """For each of the others: how far it is from being a parent of just one end, if the arrow runs
    from source to target, and if it runs back."""
    alone, beside = (
        [
            _z_scores(result, end, [*others, *([far] if given else [])])[: len(others)]
            for end, far in ((source, target), (target, source))
        ]
        for given in (False, True)
    )
    return np.minimum(alone[0], beside[1]), np.minimum(alone[1], beside[0])


def _z_scores(result: Result, child: int, parents: list[int]) -> Floats:
    """The size of each coefficient of one regression, in its standard errors."""
    target, family = result.problem.target, [*parents, child]
    precision = np.linalg.inv(target.gram[np.ix_(family, family)])
    squares = precision[-1, :-1] ** 2 / (precision[-1, -1] * precision.diagonal()[:-1])
    sizes = target.freedom * result.observations.shares[child, parents].clip(LEAST_SHARE)
    return np.asarray(np.sqrt(sizes * squares / (1 - squares)))
