"""Each link's weight in one fixed regression, and what each person or block of days adds to it."""

from collections.abc import Sequence
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np

from mixbn.compiling import Bools, Floats, Ints
from mixbn.data.incomplete import expected_scatter, regularised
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


def unit_scatters(groups: Sequence[Observations], units: Sequence[Ints]) -> list[Floats]:
    """For each group, [unit, variable, variable]: each unit's part of its scatter.

    `units` number each group's observations from 0. A gap counts as the groups together would
    have it, so that gaps make no difference between them.
    """
    common = np.average([g.covariance for g in groups], 0, [g.effective_count for g in groups])
    common = regularised(common, sum(len(group.rows.whole) for group in groups))
    # Centring takes about the same from every person, however long their series. The groups share
    # its estimate, as an error of one group's own would move all its units, unseen by resampling.
    restored = sum(g.rows.weights(g.rows.whole).sum() * g.restored for g in groups)
    restored /= sum(len(group.people) for group in groups)
    found = []
    for group, unit in zip(groups, units, strict=True):
        rows = group.rows
        values, weights = rows.stacked(rows.whole) - group.mean, rows.weights(rows.whole)
        members = np.split(np.argsort(unit, kind="stable"), np.bincount(unit).cumsum()[:-1])
        own = np.array([expected_scatter(values[at], weights[at], common) for at in members])
        person = rows.person(rows.whole)
        for part, people in zip(
            own, np.bincount(unit, 1 / np.bincount(person)[person]), strict=True
        ):
            part += people * restored
        found.append(own)
    return found


def influence(own: Floats, graph: Bools) -> Influence:
    """Regress each node on its parents in `graph` and on one candidate at a time.

    `own` is the scatter of each unit.
    """
    scatter = own.sum(axis=0) + _RIDGE * np.eye(own.shape[1])
    variations = own.diagonal(axis1=1, axis2=2).copy()
    squares = variations / scatter.diagonal()
    weight, (pull, mass) = np.zeros(graph.shape), np.zeros((2, len(own), *graph.shape))
    for child, family in enumerate(graph):
        parents = np.flatnonzero(family)
        # The residual of k is recipe[:, k] of the parents, plus k itself unless it is one of them.
        recipe, rows = _unexplained(scatter, parents), own[:, parents]
        with_parents = rows * ~family + rows[:, :, parents] @ recipe
        own_mass = (variations + (rows * recipe).sum(axis=1)) * ~family
        own_mass += (with_parents * recipe).sum(axis=1)
        with_child = own[:, child] + recipe[:, child] @ rows
        cross = with_child * ~family + with_child[:, parents] @ recipe
        total = own_mass.sum(axis=0).clip(_RIDGE)
        added = cross.sum(axis=0) / total
        weight[child] = added
        weight[child, parents] = -recipe[:, child]
        # The weight is standardised, so it also moves with the spread of both of its ends.
        rescaling = total * weight[child] / 2 * (squares - squares[:, [child]])
        pull[:, child], mass[:, child] = cross - added * own_mass + rescaling, own_mass
    return Influence(weight, pull, mass)


def _unexplained(scatter: Floats, parents: Ints) -> Floats:
    """[parent, k]: takes from variable k what the parents, other than k itself, predict of it."""
    inverse = np.linalg.inv(scatter[np.ix_(parents, parents)])
    recipe = -inverse @ scatter[parents]
    recipe[:, parents] = inverse / inverse.diagonal()
    return recipe
