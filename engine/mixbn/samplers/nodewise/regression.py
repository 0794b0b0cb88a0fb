"""Each target's choice of parents, as the plain arrays that the kernels see."""

from typing import NamedTuple

import numpy as np

from mixbn.arrays import Floats
from mixbn.model.building import bge_prior
from mixbn.model.nig import NigPrior
from mixbn.settings import Settings

_SHRINKAGE_ROWS = 4
"""The moments of the NIG shrinkage are ratios of scores at sizes up to this much larger."""


class Design(NamedTuple):
    """What all targets share."""

    gram: Floats
    """[candidate, candidate]"""
    is_nig: bool
    dof: float
    """a + m for BGe, and (ν + n) / 2 for NIG."""
    table: Floats
    """[size, ...]: c(p) alone for BGe, and the cubic pieces for NIG."""
    shift: int
    least_residual: float
    most_rank: int
    fan_in: int


class Responses(NamedTuple):
    """The targets' side of the gram matrix."""

    cross: Floats
    """[target, candidate]"""
    own: Floats
    unit: Floats
    """What each target was divided by."""


def make_design(
    candidates: Floats, targets: Floats, count: float, fan_in: int, settings: Settings
) -> tuple[Design, Responses]:
    """From [row, candidate] and [row, target]. `count` is the number of rows to score with."""
    x_mean, y_mean = candidates.mean(axis=0), targets.mean(axis=0)
    x, y = candidates - x_mean, targets - y_mean
    scatter, cross, own = x.T @ x, y.T @ x, np.einsum("rt,rt->t", y, y)
    if settings.score == "nig":
        nig = NigPrior(
            settings.nig_freedom,
            settings.nig_scale,
            settings.nig_signal_shape,
            settings.nig_signal_scale,
        )
        total = nig.scale + own + len(y) * y_mean**2
        least, unit = float(nig.scale / total.max()), np.sqrt(total)
        table, shift = nig.table(count, fan_in + _SHRINKAGE_ROWS, least)
        power = (nig.dof + count) / 2
        design = Design(scatter, True, power, table, shift, least, len(x) - 1, fan_in)
        return design, Responses(cross / unit[:, None], (nig.scale + own) / total, unit)
    bge = bge_prior(settings)
    # The blocks of `bge.gram` that are needed: the whole of it has targets × targets.
    shrinkage, dof = bge.mean_weight * count / (bge.mean_weight + count), bge.dof + count
    cross = (cross + shrinkage * np.outer(y_mean, x_mean)) / dof
    own = (bge.scale + own + shrinkage * y_mean**2) / dof
    table = np.array([[bge.size_score(size, count)] for size in range(fan_in + 1)])
    gram, least = bge.gram(scatter, x_mean, count), bge.scale / dof
    design = Design(gram, False, float(dof), table, 0, float(least), len(gram), fan_in)
    return design, Responses(cross, own, np.ones_like(own))
