"""Signed weights: each arrow's regression coefficient, averaged over the graphs that have it."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from mixbn.arrays import Bools, Floats, Ints
from mixbn.model.bge import SufficientStatistics

_INTERVAL = (0.025, 0.975)
_MOST_STEPS = 40
_PRECISION = 1e-5


class _Coefficients(NamedTuple):
    """One Student's t for each parent of each distinct family."""

    edge: Ints
    graphs: Ints
    location: Floats
    scale: Floats
    dof: Floats


class ParameterDraws(NamedTuple):
    """One draw of every parameter for each graph."""

    coefficients: Floats
    """[draw, child, parent], and 0 where the graph has no arrow."""
    variances: Floats
    """[draw, child]: what the parents leave unexplained."""


def draw_parameters(
    statistics: SufficientStatistics,
    graphs: Bools,
    rng: np.random.Generator,
    shares: Floats | None = None,
) -> ParameterDraws:
    """`shares` are of the effective size, by [child, parent]. A smaller one spreads the draws."""
    widening = np.ones(graphs.shape[1:]) if shares is None else shares**-0.5
    parent_sets = graphs.reshape(-1, graphs.shape[2])
    sizes = parent_sets.sum(axis=1)
    coefficients, variances = np.zeros(parent_sets.shape), np.zeros(len(sizes))
    for size in np.unique(sizes):
        rows = np.flatnonzero(sizes == size)
        parents = parent_sets[rows].nonzero()[1].reshape(len(rows), size)
        family = np.hstack([parents, children := rows[:, None] % graphs.shape[1]])
        factor = np.linalg.cholesky(statistics.gram[family[:, :, None], family[:, None, :]])
        dof = statistics.degrees_of_freedom + size + 1
        noise = factor[:, -1, -1] / np.sqrt(rng.chisquare(dof, len(rows)))
        drawn = np.array([factor[:, -1, :-1], noise[:, None] * rng.standard_normal(parents.shape)])
        for column in reversed(range(size)):
            drawn[..., column] /= factor[:, column, column]
            drawn[..., :column] -= drawn[..., column, None] * factor[:, column, :column]
        location, deviation = drawn
        coefficients[rows[:, None], parents] = location + deviation * widening[children, parents]
        variances[rows] = statistics.degrees_of_freedom * noise**2
    return ParameterDraws(coefficients.reshape(graphs.shape), variances.reshape(graphs.shape[:2]))


def edge_weights(statistics: SufficientStatistics, graphs: Bools) -> Floats:
    """[3, child, parent]: the mean and its 95% interval. NaN where no graph has the arrow."""
    weights = np.full((3, math.prod(graphs.shape[1:])), np.nan)
    if graphs.any():
        parts = _coefficients(statistics, graphs)
        edges, member = np.unique(parts.edge, return_inverse=True)
        share = parts.graphs / np.bincount(member, parts.graphs)[member]
        weights[0, edges] = np.bincount(member, share * parts.location)
        weights[1:, edges] = [_quantile(parts, member, share, level) for level in _INTERVAL]
    return weights.reshape(3, *graphs.shape[1:])


def _coefficients(statistics: SufficientStatistics, graphs: Bools) -> _Coefficients:
    children, parent_sets, counts = _distinct_families(graphs)
    sizes = parent_sets.sum(axis=1)
    parts = []
    for size in np.unique(sizes[sizes > 0]):
        chosen = sizes == size
        child, parents = children[chosen, None], parent_sets[chosen].nonzero()[1].reshape(-1, size)
        inverse = np.linalg.inv(statistics.gram[parents[:, :, None], parents[:, None, :]])
        cross = statistics.gram[child, parents]
        location = np.einsum("fij,fj->fi", inverse, cross)
        residual = statistics.gram[child, child] - (cross * location).sum(axis=1, keepdims=True)
        dof = statistics.degrees_of_freedom + size + 1
        scale = np.sqrt(residual * inverse.diagonal(axis1=1, axis2=2) / dof)
        edge = child * graphs.shape[2] + parents
        parts.append(np.broadcast_arrays(edge, counts[chosen, None], location, scale, dof))
    return _Coefficients(*(np.concatenate(field, axis=None) for field in zip(*parts, strict=True)))


def _distinct_families(graphs: Bools) -> tuple[Ints, Bools, Ints]:
    """Each family's child, its parents, and the number of graphs that have it."""
    packed = np.packbits(graphs, axis=2)
    keys = packed.view(f"V{packed.shape[2]}")[..., 0]
    found = [np.unique(column, return_index=True, return_counts=True)[1:] for column in keys.T]
    children = np.repeat(np.arange(len(found)), [len(first) for first, _ in found])
    first, counts = np.concatenate(found, axis=1)
    return children, graphs[first, children], counts


def _quantile(parts: _Coefficients, member: Ints, share: Floats, level: float) -> Floats:
    """Newton's method on the mixture's normal score, which is nearly a straight line.

    The quantile lies between those of the components. A step that leaves those bounds bisects them.
    """
    dofs, which = np.unique(parts.dof, return_inverse=True)
    own = parts.location + parts.scale * special.stdtrit(dofs, level)[which]
    peak = (1 / np.sqrt(dofs) / special.beta(0.5, dofs / 2))[which] / parts.scale
    low, high = np.full((2, member.max() + 1), [[np.inf], [-np.inf]])
    np.minimum.at(low, member, own)
    np.maximum.at(high, member, own)
    point, moving = np.bincount(member, share * own), high - low > _PRECISION
    for _ in range(_MOST_STEPS):
        if not len(at := np.flatnonzero(moving[member])):
            break
        mixture, dof = member[at], parts.dof[at]
        t = (point[mixture] - parts.location[at]) / parts.scale[at]
        terms = special.stdtr(dof, t), peak[at] * (1 + t**2 / dof) ** (-(dof + 1) / 2)
        below, density = (np.bincount(mixture, share[at] * term, len(point)) for term in terms)
        low, high = np.where(below < level, (point, high), (low, point))
        with np.errstate(all="ignore"):
            z = special.ndtri(below)
            slope = density * np.sqrt(2 * np.pi) * np.exp(z**2 / 2)
            ahead = point + (special.ndtri(level) - z) / slope
        ahead = np.where((low <= ahead) & (ahead <= high), ahead, (low + high) / 2)
        point, moving = np.where(moving, ahead, point), moving & (abs(ahead - point) > _PRECISION)
    return np.asarray(point)
