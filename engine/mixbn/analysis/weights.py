"""Signed weights: each arrow's regression coefficient, averaged over the graphs that have it."""

from typing import NamedTuple

import numpy as np
from scipy import special

from mixbn.compiling import Bools, Floats, Ints
from mixbn.model.target import Target

_INTERVAL = (0.025, 0.975)
_BISECTIONS = 12


class Weights(NamedTuple):
    """Each is [child, parent], and NaN where no graph has the arrow."""

    mean: Floats
    low: Floats
    high: Floats


class _Coefficients(NamedTuple):
    """One Student's t for each parent of each distinct family."""

    edge: Ints
    graphs: Ints
    location: Floats
    scale: Floats
    freedom: Floats


def edge_weights(target: Target, graphs: Bools) -> Weights:
    weights = np.full((3, target.allowed.size), np.nan)
    if graphs.any():
        parts = _coefficients(target, graphs)
        edges, member = np.unique(parts.edge, return_inverse=True)
        share = parts.graphs / np.bincount(member, parts.graphs)[member]
        weights[0, edges] = np.bincount(member, share * parts.location)
        weights[1:, edges] = [_quantile(parts, member, share, level) for level in _INTERVAL]
    return Weights(*weights.reshape(3, *target.allowed.shape))


def _coefficients(target: Target, graphs: Bools) -> _Coefficients:
    children, parent_sets, counts = _distinct_families(graphs)
    sizes = parent_sets.sum(axis=1)
    parts = []
    for size in np.unique(sizes[sizes > 0]):
        chosen = sizes == size
        child, parents = children[chosen, None], parent_sets[chosen].nonzero()[1].reshape(-1, size)
        inverse = np.linalg.inv(target.gram[parents[:, :, None], parents[:, None, :]])
        cross = target.gram[child, parents]
        location = np.einsum("fij,fj->fi", inverse, cross)
        residual = target.gram[child, child] - (cross * location).sum(axis=1, keepdims=True)
        freedom = target.freedom + size + 1
        scale = np.sqrt(residual * inverse.diagonal(axis1=1, axis2=2) / freedom)
        edge = child * graphs.shape[2] + parents
        parts.append(np.broadcast_arrays(edge, counts[chosen, None], location, scale, freedom))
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
    """A mixture's quantile lies between those of its components: bisect from there."""
    freedoms, which = np.unique(parts.freedom, return_inverse=True)
    own = parts.location + parts.scale * special.stdtrit(freedoms, level)[which]
    low, high = np.full((2, member.max() + 1), [[np.inf], [-np.inf]])
    np.minimum.at(low, member, own)
    np.maximum.at(high, member, own)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        below = special.stdtr(parts.freedom, (middle[member] - parts.location) / parts.scale)
        too_low = np.bincount(member, share * below) < level
        low, high = np.where(too_low, middle, low), np.where(too_low, high, middle)
    return np.asarray((low + high) / 2)
