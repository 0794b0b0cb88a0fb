"""A held-out person's rows in the units of a group, to ask how well that group predicts them."""

from dataclasses import dataclass, replace

import numpy as np

from mixbn.arrays import Floats
from mixbn.diary.diary import Diary
from mixbn.diary.timeline import Timeline
from mixbn.errors import InputError
from mixbn.preprocess.baseline.terms import Scope
from mixbn.preprocess.moments import moments
from mixbn.preprocess.observations import Observations
from mixbn.preprocess.rows import Rows
from mixbn.preprocess.steps import robust
from mixbn.preprocess.steps.adjustment import LEAST_SPREAD, Adjustment, adjust
from mixbn.preprocess.steps.imputation import filled_in, usable_rows


@dataclass(frozen=True, eq=False)
class HeldOutObservations:
    """The fields are those of `Observations`, with the group's items."""

    values: Floats
    count: int
    effective_count: float
    mean: Floats
    scatter: Floats
    scale: Floats
    """What each item was divided by. Groups differ in it, so to compare their densities take
    `effective_count * log(scale)` from the log density of each item."""


def prepare_like(group: Observations, diary: Diary) -> HeldOutObservations:
    """Prepare `diary` with the transform, shared baseline and scaling that `group` had.

    Its people are centred on their own means if the group's were. Groups that come from one
    `prepare_groups` give it the same `effective_count`, so that their densities can be compared.
    """
    return HeldOutPerson(group, diary).like(group)


class HeldOutPerson:
    """What is a diary's own, whichever group it is held against: terms, weights and size."""

    def __init__(self, group: Observations, diary: Diary) -> None:
        if group.cleaned.groups and group.rows is group.cleaned.rows:
            raise InputError("Pooled groups have no single scale. Choose one group.")
        fitted, preparation = group.rows, group.rows.preparation
        timeline = fitted.standardiser.transform(diary, group.items)
        if len(timeline.step):
            timeline = filled_in(timeline, preparation, [])
        given = tuple(term for term in fitted.adjustment.given if term.scope == "series")
        timeline = usable_rows(timeline, preparation, lagged=fitted.lagged, apart=bool(given))
        if not len(timeline.pairs if fitted.lagged else timeline.step):
            unit = "lag pair" if fitted.lagged else "pair of complete rows"
            raise InputError(f"There is no {unit} to go by in '{diary.name}'.")
        timeline = replace(timeline, group=0 * timeline.group, groups=())
        own = _without_shared(timeline, fitted, ("everyone",))
        self._adjustment, adjusted = adjust(own, given, preparation)
        self._timeline = replace(timeline, weight=adjusted.weight)
        self._keep = np.isin(timeline.columns, group.items)
        self._own = self._rows(adjusted, fitted)
        if not len(self._own.whole):
            raise InputError(f"The answers in '{diary.name}' look careless throughout.")

    def like(self, group: Observations) -> HeldOutObservations:
        fitted, terms = group.rows, self._adjustment.baseline.terms
        spreads = fitted.adjustment.spreads[fitted.timeline.group[:1]]
        adjustment, timeline = Adjustment.fit_transform(
            _without_shared(self._timeline, fitted, ("everyone", "group")),
            terms,
            own_scales=fitted.preparation.own_scales and bool(terms),
            spreads=np.where(spreads > 0, spreads, 1.0),
        )
        if fitted.preparation.robust:
            values, weights = timeline.values, timeline.weight
            values[weights == 0] *= 0
            timeline.answers[:] = robust.winsorised(values, len(timeline.items))
            if terms:
                timeline = replace(
                    timeline, values=robust.recentred(values, weights, timeline.series)
                )
        rows, sizes = self._rows(timeline, fitted), tuple(kind.usual for kind in self._own.sizes)
        mean, scatter, *_ = moments(rows, sizes)
        count = max(1.0, sizes[0] * self._own.share_left(free=0))
        usual_scale = np.exp(np.log(adjustment.scales[timeline.series]).mean(axis=0))
        scale = (fitted.standardiser.spread * usual_scale)[self._keep]
        values = np.nan_to_num(rows.weighted(rows.used), copy=False)
        return HeldOutObservations(values, len(values), count, mean, scatter, scale)

    def _rows(self, timeline: Timeline, fitted: Rows) -> Rows:
        timeline = timeline.select(self._keep)
        varies = robust.spread_of(timeline.values) > LEAST_SPREAD
        return Rows(timeline, fitted.lagged, varies, fitted.standardiser, self._adjustment)


def _without_shared(timeline: Timeline, fitted: Rows, scopes: tuple[Scope, ...]) -> Timeline:
    group, groups = fitted.timeline.group[0], fitted.timeline.groups
    member = replace(timeline, group=timeline.group + group, groups=groups)
    baseline = fitted.adjustment.baseline.shared_with(member, scopes)
    return replace(timeline, values=baseline.residuals(member))
