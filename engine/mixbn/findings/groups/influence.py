"""Each link's weight with no graph assumed, and what each person or block of days adds to it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mixbn.arrays import Bools, Floats, Ints
from mixbn.findings.networks.contemporaneous import partial_correlations
from mixbn.preprocess.incomplete import IncompleteRows, regularised
from mixbn.preprocess.observations import Observations

_RIDGE = 0.25
"""In rows, for each variable. It keeps a group with fewer rows than variables testable."""
_CLEAR_ERRORS = 2


class Influence(NamedTuple):
    """Arrays end in [child, parent], or in one axis of links."""

    weight: Floats
    influence: Floats
    """[unit]: over some units, the sum of this over the sum of `leverage` is, to first order, how
    far their own weight lies from `weight`."""
    leverage: Floats
    """[unit]: its share of what the weight rests on."""

    def of(self, links: Bools | Ints) -> "Influence":
        return Influence(*(part[..., links] for part in self))

    @property
    def clear_signs(self) -> Floats:
        """0 for a weight that could well be noise."""
        errors = np.linalg.norm(self.influence, axis=0)
        return np.asarray(np.sign(self.weight) * (np.abs(self.weight) > _CLEAR_ERRORS * errors))


def joined(parts: Sequence[Influence]) -> Influence:
    return Influence(*(np.concatenate(field, axis=-1) for field in zip(*parts, strict=True)))


def summed(links: Influence, signs: Floats) -> Influence:
    """Of sums of the links' weights, with these [link, sum] signs."""
    leverage = links.leverage @ np.abs(signs) / np.abs(signs).sum(axis=0).clip(1)
    return Influence(links.weight @ signs, links.influence @ signs, leverage)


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
        parts = (IncompleteRows(values[at], weights[at]) for at in members)
        own = np.array([part.expected_scatter(common) for part in parts])
        person = rows.person(rows.whole)
        people = np.bincount(unit, 1 / np.bincount(person)[person])
        for part, share in zip(own, people, strict=True):
            part += share * restored
        found.append(own)
    return found


def influence_of(own: Floats, items: int, predictors: Ints) -> Influence:
    """Of the items' regressions on all these predictors, and of their partial correlations.

    `own` is the scatter of each unit.
    """
    columns, kept = own.shape[1], np.r_[:items, predictors]
    own = own[:, kept[:, None], kept]
    sizes = own.trace(axis1=1, axis2=2).clip(1e-12)
    own = own + _RIDGE * len(kept) * (sizes / sizes.sum())[:, None, None] * np.eye(len(kept))
    same_time = Influence(*(part[..., :items, :items] for part in _of_partial_correlations(own)))
    found = Influence(np.zeros((items, columns)), *np.zeros((2, len(own), items, columns)))
    for whole, part in zip(found, joined([same_time, _of_regressions(own, items)]), strict=True):
        whole[..., kept] = part
    return found


def _of_partial_correlations(own: Floats) -> Influence:
    precision = np.linalg.inv(own.sum(axis=0))
    to_residuals = precision / np.sqrt(precision.diagonal())
    products, weight = to_residuals.T @ own @ to_residuals, partial_correlations(precision)
    squares = products.diagonal(axis1=1, axis2=2)
    leverage = (squares[:, :, None] + squares[:, None, :]) / 2
    return Influence(weight, products + weight * leverage, leverage)


def _of_regressions(own: Floats, items: int) -> Influence:
    scatter = own.sum(axis=0)
    inverse = np.linalg.inv(scatter[items:, items:])
    weight = scatter[:items, items:] @ inverse
    moved = own[:, :, items:] @ inverse
    leverage = np.sum(inverse * moved[:, items:], axis=1) / inverse.diagonal()
    # The weight is standardised, so it also moves with the spread of both of its ends.
    squares = own.diagonal(axis1=1, axis2=2) / scatter.diagonal()
    rescaling = weight / 2 * (squares[:, None, items:] - squares[:, :items, None])
    influence = moved[:, :items] - weight @ moved[:, items:] + rescaling
    return Influence(weight, influence, np.broadcast_to(leverage[:, None], influence.shape))
