"""Someone else's rows in the units of a group, to ask how well that group predicts them."""

from dataclasses import dataclass, replace

import numpy as np

from mixbn.data import adjustments
from mixbn.data.cells import Floats
from mixbn.data.cleaning import Rows, complete_rows
from mixbn.data.diary import Diary
from mixbn.data.observations import Observations, moments
from mixbn.data.standardising import filled_in
from mixbn.data.wording import listing
from mixbn.errors import InputError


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
    """Prepare `diary` with the transform, drift choice and scaling that `group` had.

    Its people are centred on their own means if the group's were. Groups that come from one
    `prepare_groups` share their transform, so only `scale` differs between them.
    """
    if (recipe := group.recipe) is None:
        raise InputError("Pooled groups have no single scale. Choose one group.")
    known = {name.casefold(): at for at, name in enumerate(diary.roles.columns)}
    known |= {name: at for at, name in enumerate(diary.roles.columns)}
    places = [known.get(name, known.get(name.casefold(), -1)) for name in recipe.columns]
    if absent := [name for name in group.items if places[recipe.columns.index(name)] < 0]:
        raise InputError(f"'{diary.name}' lacks {listing(absent)}.", option="items")
    keep, items = np.isin(recipe.columns, group.items), recipe.reference.shape[1]
    values = np.where(keep, diary.timeline.values[:, places], recipe.centre)
    values[:, :items] = adjustments.transformed_like(
        values[:, :items], recipe.reference, recipe.preparation.transform
    )
    answered = np.sum(~np.isnan(values[:, :items]) & keep[:items], axis=1) > 0
    timeline = replace(diary.timeline, values=values).take(answered, "prompts with no answers")
    if answered.any():
        timeline = filled_in(timeline, recipe.columns, recipe.preparation, [])
    timeline = replace(timeline, values=(timeline.values - recipe.centre) / recipe.spread)
    timeline = complete_rows(timeline, items, lagged=recipe.lagged, apart=recipe.nuisance.apart)
    if not len(timeline.pairs if recipe.lagged else timeline.step):
        unit = "lag pair" if recipe.lagged else "pair of complete rows"
        raise InputError(f"There is no {unit} to go by in '{diary.name}'.")
    values = (recipe.nuisance.residuals(timeline) / recipe.scale)[:, keep]
    varies = values.std(axis=0) > 1e-7
    rows = Rows(replace(timeline, values=values), recipe.lagged, recipe.nuisance, varies)
    values, mean, scatter = moments(rows)
    centring = recipe.nuisance.centring(timeline)
    spent = (1 + recipe.lagged) * centring.leverage(rows.used) if centring else 0.0
    scale = (recipe.spread * recipe.scale)[keep]
    return Newcomer(values, len(values), max(1.0, len(values) - spent), mean, scatter, scale)
