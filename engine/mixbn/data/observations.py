"""From a diary to the rows that the model scores."""

from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from mixbn.data.cells import Floats, Integers
from mixbn.data.cleaning import Cleaned, Rows, clean
from mixbn.data.diary import Diary
from mixbn.data.nuisance import Lines as Lines
from mixbn.data.options import Preparation
from mixbn.data.standardising import Recipe
from mixbn.data.timeline import Ledger, side_by_side
from mixbn.errors import InputError

MOST_ITEMS = 2000
"""The scatter of more would take gigabytes."""


@dataclass(frozen=True, eq=False)
class Observations:
    items: tuple[str, ...]
    """The diary's items and then its covariates, without those that never vary."""
    values: Floats
    """A row for each complete prompt, X(t), or for each complete lag pair, [X(t), X(t-1)]."""
    count: int
    effective_count: float
    """`count` less the degrees of freedom spent on each person's mean and drift: the sample
    size to score with. Scoring with `count` overstates the evidence from short series."""
    mean: Floats
    scatter: Floats
    """About the mean. For lag pairs, what centring took from it is added back."""
    ledger: Ledger
    notes: tuple[str, ...]
    centred: bool = False
    """Whether there were several series, each centred on its own mean."""
    lines_removed: Lines = "none"
    """Whether each series lost a straight line of its own, or all lost the same one."""
    covariates: tuple[str, ...] = ()
    """The last of `items`. They have no parents, and their values at t-1 predict nothing."""
    constant: tuple[str, ...] = ()
    """The items that vary only in other groups. Their columns are all zero."""
    people: tuple[str, ...] = ()
    """Those who have observations. Without an ID column there is one, with an empty name."""
    person: Integers = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    """For each row of `values`, its place in `people`."""
    recipe: Recipe | None = field(default=None, repr=False)
    """For `prepare_like`. Pooled groups have no single one."""


def prepare(diary: Diary, preparation: Preparation | None = None, *, lagged: bool) -> Observations:
    """Of a diary with groups, all groups pooled, each centred and scaled on its own."""
    cleaned = clean(diary, preparation, lagged=lagged)
    return replace(summarise(cleaned, cleaned.pooled), notes=cleaned.notes)


def summarise(cleaned: Cleaned, rows: Rows) -> Observations:
    items, timeline = cleaned.items + cleaned.covariates, rows.timeline
    if len(items) > MOST_ITEMS:
        raise InputError(
            f"This model takes at most {MOST_ITEMS:,} items, and there are {len(items):,}. "
            "Choose fewer, or fit a dynamic network with the 'nig' score.",
            option="items",
        )
    values, mean, scatter = moments(rows)
    present, person = np.unique(timeline.person[rows.used], return_inverse=True)
    return Observations(
        items,
        values,
        len(values),
        rows.effective_count,
        mean,
        scatter,
        rows.ledger,
        notes=(),
        centred=rows.nuisance.apart and timeline.has_several_series,
        lines_removed=rows.nuisance.lines,
        covariates=cleaned.covariates,
        constant=tuple(compress(items, ~rows.varies)),
        people=tuple(timeline.people[at] for at in present),
        person=person,
        recipe=rows.recipe,
    )


def moments(rows: Rows) -> tuple[Floats, Floats, Floats]:
    """The observations, their mean and their scatter."""
    values = rows.timeline.values
    values = side_by_side(values, rows.used) if rows.lagged else values[rows.used]
    mean = values.mean(axis=0)
    scatter = values.T @ values - len(values) * np.outer(mean, mean)
    # Without lags the loss hardly touches correlations, and estimating it would add noise.
    if rows.lagged and rows.varies.any() and (centring := rows.nuisance.centring(rows.timeline)):
        varying = np.ix_(*[np.tile(rows.varies, 2)] * 2)
        scatter[varying] = centring.corrected(scatter[varying])
    return values, mean, scatter
