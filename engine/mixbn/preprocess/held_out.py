"""Someone else's rows in the units of a group, to ask how well that group predicts them."""

from dataclasses import dataclass, replace

import numpy as np

from mixbn.arrays import Floats
from mixbn.diary.diary import Diary
from mixbn.diary.timeline import Timeline
from mixbn.errors import InputError
from mixbn.preprocess.baseline.regression import Baseline
from mixbn.preprocess.baseline.terms import Scope
from mixbn.preprocess.cleaning import usable_rows
from mixbn.preprocess.moments import moments
from mixbn.preprocess.observations import Observations
from mixbn.preprocess.rows import Rows
from mixbn.preprocess.steps import robust
from mixbn.preprocess.steps.adjustment import LEAST_SPREAD, adjust, scales_of, with_found_terms
from mixbn.preprocess.steps.standardising import Recipe, filled_in


@dataclass(frozen=True, eq=False)
class Newcomer:
    """The fields are those of `Observations`, with the group's items."""

    values: Floats
    count: int
    effective_count: float
    mean: Floats
    scatter: Floats
    scale: Floats
    """What each item was divided by. Groups differ in it, so to compare their densities take
    `effective_count * log(scale)` from the log density of each item."""


def prepare_like(group: Observations, diary: Diary) -> Newcomer:
    """Prepare `diary` with the transform, shared baseline and scaling that `group` had.

    Its people are centred on their own means if the group's were. Groups that come from one
    `prepare_groups` give it the same `effective_count`, so that their densities can be compared.
    """
    return HeldOut(group, diary).like(group)


class HeldOut:
    """What is a diary's own, whichever group it is held against: terms, weights and size."""

    def __init__(self, group: Observations, diary: Diary) -> None:
        recipe = _recipe_of(group)
        self._items = items = recipe.reference.shape[1]
        self._keep = np.isin(recipe.columns, group.items)
        timeline = recipe.standardised(diary, group.items)
        if len(timeline.step):
            timeline = filled_in(timeline, recipe.columns, recipe.preparation, [])
        terms = tuple(term for term in recipe.given if term.scope == "series")
        preparation, apart = recipe.preparation, bool(terms)
        timeline = usable_rows(timeline, items, preparation, lagged=recipe.lagged, apart=apart)
        if not len(timeline.pairs if recipe.lagged else timeline.step):
            unit = "lag pair" if recipe.lagged else "pair of complete rows"
            raise InputError(f"There is no {unit} to go by in '{diary.name}'.")
        timeline = replace(timeline, group=0 * timeline.group, groups=())
        own = _without_shared(timeline, recipe, ("everyone",))
        self._terms = with_found_terms(own, items, terms, preparation) if apart else ()
        adjustment = adjust(own, items, self._terms, preparation)
        self._timeline = replace(timeline, weight=adjustment.weights)
        self._recipe = replace(recipe, adjustment=adjustment, shared_freedom=0.0)
        self._own = self._rows(adjustment.deviations(own))
        if not len(self._own.whole):
            raise InputError(f"The answers in '{diary.name}' look careless throughout.")

    def like(self, group: Observations) -> Newcomer:
        recipe, items, rows = _recipe_of(group), self._items, self._own
        timeline = _without_shared(self._timeline, recipe, ("everyone", "group"))
        values = Baseline.fit(self._terms, timeline, items).residuals(timeline)
        spreads = recipe.adjustment.spreads[[recipe.group or 0]]
        spreads = np.where(spreads > 0, spreads, 1.0)
        own = recipe.preparation.own_scales and bool(self._terms)
        scales = scales_of(values, timeline, spreads, items, own=own)[timeline.series]
        values /= scales
        if recipe.preparation.robust:
            values[timeline.weight == 0] *= 0
            values[:, :items] = robust.winsorised(values, items)
        if recipe.preparation.robust and self._terms:
            values = robust.recentred(values, timeline.weight, timeline.series)
        seen = self._rows(values)
        mean, scatter, *_ = moments(seen, tuple(kind.usual for kind in rows.sizes))
        count = max(1.0, rows.sizes[0].usual * rows.share_left(free=0))
        scale = (recipe.spread * np.exp(np.log(scales).mean(axis=0)))[self._keep]
        values = np.nan_to_num(seen.weighted(seen.used), copy=False)
        return Newcomer(values, len(values), count, mean, scatter, scale)

    def _rows(self, values: Floats) -> Rows:
        values, items = values[:, self._keep], int(self._keep[: self._items].sum())
        varies = robust.spread_of(values) > LEAST_SPREAD
        return Rows(replace(self._timeline, values=values), items, varies, self._recipe)


def _recipe_of(group: Observations) -> Recipe:
    if group.recipe.group is None:
        raise InputError("Pooled groups have no single scale. Choose one group.")
    return group.recipe


def _without_shared(timeline: Timeline, recipe: Recipe, scopes: tuple[Scope, ...]) -> Timeline:
    member = replace(timeline, group=timeline.group + (recipe.group or 0), groups=recipe.groups)
    baseline = recipe.adjustment.baseline.shared_with(member, scopes)
    return replace(timeline, values=baseline.residuals(member))
