"""How many independent rows each link's evidence is worth.

The design effect of a link is the variance of its weight between clusters of rows, over the
variance that the score assumes. Clusters are people or, for one person, runs of days.
"""

import math
from typing import NamedTuple

import numpy as np

from mixbn.arrays import Bools, Floats, Ints

_PRIOR_CLUSTERS = 10
"""A link's own design effect is shrunk towards that of its items, as if that came from so many."""
_MOST_TYPICAL, _BEYOND_CHANCE = 3, 2
_MOST_CLUSTERS = 400


class Sizes(NamedTuple):
    usual: float
    """Of a typical link."""
    by_link: Floats
    """[child, parent]"""


def answered(now: Floats, before: Floats | None, weights: Floats, judged: Bools) -> Sizes:
    """Kish's effective number of rows with both ends of a link within `now`, or from `before`.

    `judged` marks the columns whose links are typical: the items that vary.
    """
    child, parent = ~np.isnan(now), ~np.isnan(now if before is None else before)
    if child.all() and parent.all():
        size = max(weights.sum() ** 2 / max(weights @ weights, 1e-12), 1.0)
        return Sizes(size, np.full((len(judged),) * 2, size))
    totals, squares = ((child.T * own) @ parent.astype(float) for own in (weights, weights**2))
    counts = totals**2 / squares.clip(1e-12)
    # A link is judged beside the other items, which have their gaps too.
    counts *= np.median(child.mean(axis=0))
    # The links of an item that is seldom asked then fall short, and not all the others with them.
    between = counts[_between(judged)]
    return Sizes(max(float(np.quantile(between, 0.75)), 1.0) if len(between) else 1.0, counts)


def _between(judged: Bools) -> Bools:
    return np.outer(judged, judged) & ~np.eye(len(judged), dtype=bool)


def _clusters(person: Ints) -> tuple[Ints, bool]:
    """For each row, and whether they are people."""
    people, cluster = np.unique(person, return_inverse=True)
    if len(people) > 1:
        return cluster % _MOST_CLUSTERS, True
    return np.arange(len(person)) // max(math.isqrt(len(person)), 1), False


def _partial_residuals(values: Floats) -> Floats:
    """What the other columns leave of each, by a ridge regression. Gaps stay 0."""
    known, (rows, columns) = np.nan_to_num(values), values.shape
    scatter = known.T @ known
    ridge = np.diag(scatter.diagonal() * 2 * columns / max(rows, 1) + 1e-9)
    return np.asarray(known @ np.linalg.inv(scatter + ridge) * ~np.isnan(values))


def design_effects(
    now: Floats, before: Floats | None, weights: Floats, person: Ints, judged: Bools
) -> Sizes:
    """For the same links as `answered`: how many rows are worth one independent row."""
    children = _partial_residuals(now)
    parents = children if before is None else _partial_residuals(before)
    cluster, are_people = _clusters(person)
    count = int(cluster.max(initial=0)) + 1
    sides = [side * np.sqrt(weights)[:, None] for side in (children, parents)]
    child, parent = (side / np.sqrt(np.sum(side**2, axis=0)).clip(1e-12) for side in sides)
    correlation, variance = child.T @ parent, np.zeros((child.shape[1], parent.shape[1]))
    if count < 2:
        return Sizes(1.0, variance + 1)
    order = np.argsort(cluster, kind="stable")
    for rows in np.split(order, np.cumsum(np.bincount(cluster))[:-1]):
        mass = np.add.outer(np.sum(child[rows] ** 2, 0), np.sum(parent[rows] ** 2, 0)) / 2
        # A cluster that holds much of the data pulls the correlation towards its own.
        variance += (child[rows].T @ parent[rows] - correlation * mass) ** 2 / (1 - mass).clip(0.02)
    has_child, has_parent = children != 0, (parents != 0).astype(float)
    assumed = (has_child.T * weights**2) @ has_parent * (1 - correlation**2) ** 2
    assumed /= np.outer(weights @ has_child, weights @ has_parent).clip(1e-12)
    effects = variance / assumed.clip(1e-300)
    between = _between(judged) & (assumed > 1e-12)
    if not between.any():
        return Sizes(1.0, np.ones_like(variance))
    # One link on which people disagree wildly says little of the others.
    typical = np.where(between, effects.clip(max=_MOST_TYPICAL * np.median(effects[between])), 0)
    usual = max(float(typical.sum() / between.sum()), 1e-9)
    own = (assumed > 1e-12) * (count - 1) / (count - 1 + _PRIOR_CLUSTERS)
    if not are_people:
        # Rare answers that met once or twice look like a link, but it is in no other run of days.
        return Sizes(usual, usual + own * (effects - _BEYOND_CHANCE * usual).clip(0))
    # An item that varies in few people puts all its links in doubt, not just those that they show.
    child_effect, parent_effect = (
        (typical.sum(axis) + usual) / (between.sum(axis) + 1) for axis in (1, 0)
    )
    by_items = np.outer(child_effect, parent_effect) / usual
    return Sizes(usual, by_items + own * (effects - by_items).clip(0))
