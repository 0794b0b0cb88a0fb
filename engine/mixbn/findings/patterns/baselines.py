"""What the preparation took out, as findings: rhythms, changes of level and far prompts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from mixbn.api import AnyResult
from mixbn.diary.diary import Diary
from mixbn.findings.patterns.level_changes import level_changes
from mixbn.findings.patterns.pattern import Pattern, PreparedDiary
from mixbn.findings.patterns.rhythms import rhythms
from mixbn.preprocess.baseline.terms import Kind
from mixbn.preprocess.cleaning import clean
from mixbn.preprocess.options import Preparation
from mixbn.preprocess.steps.robust import LOW_WEIGHT
from mixbn.wording import counted


class Baselines(NamedTuple):
    patterns: list[Pattern]
    """Those that are clear, the largest first. More may have been taken out than is clear."""
    notes: list[str]
    """On people's own changes of level, and on far prompts."""
    levels: pd.DataFrame
    """The baseline under each answer, in the rows of `Diary.answers`. NaN for a row not used. Under
    a transform, this and the profiles are in transformed units."""
    weights: "pd.Series[float]"
    """Of the same rows: 1 in full, and 0 for a careless prompt."""
    down_weighted: "pd.Series[bool]"


def baselines(source: AnyResult | Diary, preparation: Preparation | None = None) -> Baselines:
    """Of a result as it was fitted, or of a diary under this preparation.

    One group of a result gives those of the whole study, with which it was prepared.
    """
    if isinstance(source, Diary):
        seen = PreparedDiary(clean(source, preparation, lagged=False), str)
    else:
        seen = PreparedDiary(source.observations.cleaned, source.presentation.label)
    patterns = [*rhythms(seen), *(level_changes(seen) if seen.people == 1 else ())]
    patterns.sort(key=lambda pattern: -pattern.size)
    fitted, index = seen.cleaned.unadjusted, seen.cleaned.diary.answers.index
    levels, places = pd.DataFrame(np.nan, index, list(seen.cleaned.items)), seen.places(fitted)
    levels.iloc[places] = seen.in_answers(seen.baseline.levels(fitted)[:, seen.columns])
    weights = np.full(len(index), np.nan)
    weights[places] = seen.cleaned.rows.timeline.weight
    weight = pd.Series(weights, index)
    return Baselines(patterns, list(_notes(seen)), levels, weight, weight < LOW_WEIGHT)


def _notes(seen: PreparedDiary) -> Iterator[str]:
    rows, pooled = seen.rows, seen.cleaned.rows
    for term in seen.baseline.terms:
        if term.kind is Kind.STEPS and seen.people > 1:
            changed = np.isfinite(np.asarray(term.levels)[rows.series, 0])
            yield (
                "Changes of level were taken out of the diaries of "
                f"{len(np.unique(rows.person[changed])):,} of the {seen.people:,} people."
            )
    careless = int(np.sum(pooled.timeline.weight == 0))
    if far := pooled.down_weighted - careless:
        counts = "count" if far > 1 else "counts"
        yield f"{counted(far, 'prompt')} lay far from the usual answers, and {counts} for less."
    if careless:
        yield (
            f"{counted(careless, 'prompt')} had the same answer, or an extreme one, to nearly "
            f"every item, and {'do' if careless > 1 else 'does'} not count."
        )
