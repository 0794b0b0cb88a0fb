"""The normal-inverse-gamma score with δ² integrated out, as a table of cubic pieces.

Write N for (ν + n) / 2 and u for (gamma + RSS) / (gamma + yᵀy). Up to a constant of the target,
a set of s parents scores  log E[(1 + δ²)^(-(s + 1) / 2) ((1 + δ² u) / (1 + δ²))^-N].  That is
smooth in the logarithm of the fit 1 + N (1 - u) / u, so the pieces are cut at the leading bits of
that number, and a look-up takes no logarithm.
"""

import math
from typing import NamedTuple

import numpy as np

from mixbn._numba.decorators import inlined_kernel
from mixbn._numba.vectors import MANTISSA_BITS, ONE_BITS
from mixbn.arrays import Floats

_TERMS = 4
_NODES = (1 + np.polynomial.chebyshev.chebpts1(_TERMS)) / 2
_SIZES_AT_ONCE = 32
"""So few that their integrands can share one scale without underflow."""


class NigPrior(NamedTuple):
    dof: float
    """ν: the noise variance is inverse-gamma(ν / 2, scale / 2)."""
    scale: float
    signal_shape: float
    """δ² is inverse-gamma(signal_shape, signal_scale)."""
    signal_scale: float

    def table(self, count: float, most_parents: int, least_residual: float) -> tuple[Floats, int]:
        """[size, piece × term], and the number of trailing bits that lie within a piece."""
        power = (self.dof + count) / 2
        # A cubic's error grows with N, and falls sixteenfold with each bit.
        bits = 5 + max(math.ceil(math.log(power / 8, 16)), 0)
        octaves = math.ceil(math.log2(1 + power / least_residual))
        steps = np.arange(2**bits)[:, None] + _NODES
        fits = np.ravel(2.0 ** np.arange(octaves)[:, None, None] * (1 + steps / 2**bits))
        values = self._integrals(power, most_parents, fits).reshape(most_parents + 1, -1, _TERMS)
        # The first node is taken out, since large values would round the higher terms away.
        terms = (values - values[..., :1]) @ np.linalg.inv(np.vander(_NODES, increasing=True)).T
        terms[..., 0] += values[..., 0]
        shift = MANTISSA_BITS - bits
        terms /= 2.0 ** (shift * np.arange(_TERMS))
        return terms.reshape(most_parents + 1, -1), shift

    def _integrals(self, power: float, most_parents: int, fits: Floats) -> Floats:
        """[size, fit], by the trapezoid rule over log δ²."""
        shape, scale = self.signal_shape, self.signal_scale
        sharpness = shape + most_parents / 2 + 2
        step = 0.5 / math.sqrt(sharpness)
        highest = math.log(max(scale, fits.max())) + 25 / (shape + 0.5)
        grid = np.arange(math.log(scale / (2 * sharpness + 40)), highest, step)
        signal = np.exp(grid)
        prior = shape * (math.log(scale) - grid) - scale / signal - math.lgamma(shape)
        explained = (fits - 1) / power
        shared = prior[:, None] - power * np.log1p(explained / (1 + signal[:, None]))
        per_parent = -np.log1p(signal) / 2
        further = np.exp(np.arange(_SIZES_AT_ONCE)[:, None] * per_parent)
        rows = []
        for first in range(0, most_parents + 1, _SIZES_AT_ONCE):
            terms = shared + (first + 1) * per_parent[:, None]
            peak = terms.max(axis=0)
            rows.append(peak + np.log(further[: most_parents + 1 - first] @ np.exp(terms - peak)))
        return np.asarray(np.vstack(rows) + power * np.log1p(explained) + math.log(step))


@inlined_kernel
def fit_of(power: float, residual: float) -> float:
    return max(power / residual + (1 - power), 1.0)


@inlined_kernel
def look_up(row: Floats, shift: int, fit: float) -> float:
    bits = np.float64(fit).view(np.int64) - ONE_BITS
    # Unsigned, which spares the test for a negative index.
    at = np.uint64((bits >> shift) * _TERMS)
    within = np.float64(bits & ((1 << shift) - 1))
    value = row[at + np.uint64(3)] * within + row[at + np.uint64(2)]
    return float((value * within + row[at + np.uint64(1)]) * within + row[at])
