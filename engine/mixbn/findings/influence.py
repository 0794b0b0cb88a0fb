"""Each link's weight in one fixed regression, and what each person or block of days adds to it."""

from collections.abc import Sequence
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np

from mixbn.compiling import Bools, Floats, Ints
from mixbn.data.observations import Observations

_RIDGE = 1e-6


class Influence(NamedTuple):
    """Arrays end in [child, parent]. A same-time link is at the cell that `oriented` gives."""

    weight: Floats
    pull: Floats
    """[unit]: over some units, the sum of this over the sum of `mass` is, to first order, how far
    their own standardised weight lies from `weight`."""
    mass: Floats
    """[unit]: the variation of the parent that the rest of the family leaves unexplained."""


def oriented(graph: Bools, allowed: Bools) -> Bools:
    """One cell for each allowed link. A same-time one runs forwards in an order of the graph, so
    that a node is never regressed on its own descendant."""
    nodes = len(graph)
    parents = {child: np.flatnonzero(graph[child, :nodes]).tolist() for child in range(nodes)}
    rank = np.argsort(list(TopologicalSorter(parents).static_order()))
    rank[~allowed.any(axis=1)] -= nodes  # Covariates come first.
    cells = allowed.copy()
    cells[:, :nodes] = (allowed[:, :nodes] | allowed[:, :nodes].T) & (rank[:, None] > rank)
    return cells


def influence(groups: Sequence[Observations], units: Sequence[Ints], graph: Bools) -> Influence:
    """Regress each node on its parents in `graph` and on one candidate at a time.

    `units` number each group's rows from 0. The units of the groups follow one another.
    """
    offsets = np.cumsum([0, *(own.max() + 1 for own in units)])
    unit = np.concatenate([own + offset for own, offset in zip(units, offsets, strict=False)])
    order = np.argsort(unit, kind="stable")
    starts = np.flatnonzero(np.diff(unit[order], prepend=-1))
    values = np.vstack([own.values - own.mean for own in groups])[order]
    scatter: Floats = np.sum([own.scatter for own in groups], axis=0)
    # Centring takes about the same from every person, however long their series.
    restored = scatter - values.T @ values
    per_row = np.concatenate([1 / np.bincount(own.person)[own.person] for own in groups])
    share = np.bincount(unit, per_row)[:, None] / per_row.sum()
    scatter += _RIDGE * np.eye(len(scatter))
    squares = (
        np.add.reduceat(values**2, starts) + share * restored.diagonal()
    ) / scatter.diagonal()
    weight, (pull, mass) = np.zeros(graph.shape), np.zeros((2, len(starts), *graph.shape))
    for child, family in enumerate(graph):
        recipe = _unexplained(scatter, np.flatnonzero(family))
        left, left_restored = values @ recipe, restored @ recipe
        own_mass = np.add.reduceat(left**2, starts) + share * (recipe * left_restored).sum(axis=0)
        cross = np.add.reduceat(left * left[:, [child]], starts)
        cross += share * (recipe[:, child] @ left_restored)
        total = own_mass.sum(axis=0).clip(_RIDGE)
        added = cross.sum(axis=0) / total
        weight[child] = np.where(family, -recipe[:, child], added)
        # The weight is standardised, so it also moves with the spread of both of its ends.
        rescaling = total * weight[child] / 2 * (squares - squares[:, [child]])
        pull[:, child], mass[:, child] = cross - added * own_mass + rescaling, own_mass
    return Influence(weight, pull, mass)


def _unexplained(scatter: Floats, parents: Ints) -> Floats:
    """Column k takes from variable k what the parents, other than k itself, predict of it."""
    inverse = np.linalg.inv(scatter[np.ix_(parents, parents)])
    recipe = np.eye(len(scatter))
    recipe[parents] -= inverse @ scatter[parents]
    recipe[np.ix_(parents, parents)] = inverse / inverse.diagonal()
    return recipe
