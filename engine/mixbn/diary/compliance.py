"""How many prompts each person answered, and who answered too few to be analysed."""

import numpy as np
import pandas as pd

from mixbn.diary.schedule import continues
from mixbn.diary.timeline import Timeline
from mixbn.errors import InputError
from mixbn.wording import counted


def compliance(timeline: Timeline, people: "pd.Index[str]") -> pd.DataFrame:
    """For each person: prompts due, answered and complete, lag pairs, and the share answered."""
    complete = np.isnan(timeline.values).sum(axis=1) == 0
    # A missed prompt may have no row, so what was due is worked out from the fullest days.
    steps = pd.Series(timeline.step).groupby([timeline.series, timeline.day])
    spans = steps.max() - steps.min() + 1
    days = pd.Series(timeline.day).groupby(timeline.series)
    day_count = days.transform("max") - days.transform("min") + 1
    a_day = spans.groupby(level=0).quantile(0.9, interpolation="higher")[timeline.series].to_numpy()
    counts = pd.DataFrame(
        {
            "due": np.where(continues(timeline.series), 0, day_count * a_day).astype(int),
            "answered": timeline.answered,
            "complete": complete,
            "pairs": np.r_[False, (np.diff(timeline.step) == 1) & complete[1:] & complete[:-1]],
        }
    )
    totals = counts.groupby(people).sum()
    totals["due"] = totals[["due", "answered"]].max(axis=1)
    return totals.assign(share=totals["answered"] / totals["due"])


def without_low_compliance(
    timeline: Timeline, fewest: int | None
) -> tuple[Timeline, tuple[str, ...]]:
    """The rows of those who answered at least `fewest` prompts, and the names of the others."""
    if not fewest:
        return timeline, ()
    answered = np.bincount(timeline.person, timeline.answered)
    keep = answered[timeline.person] >= fewest
    if not keep.any():
        message = f"Nobody answered {counted(fewest, 'prompt')}: the most is {answered.max():,.0f}."
        raise InputError(message, option="min_answered")
    if len(np.unique(timeline.group[keep])) < min(2, len(timeline.groups)):
        message = f"Only one group has people who answered {counted(fewest, 'prompt')}."
        raise InputError(message, option="min_answered")
    names = tuple(timeline.people[at] for at in np.unique(timeline.person[~keep]))
    who = "1 person" if len(names) == 1 else f"{len(names):,} people"
    label = f"rows of {who} who answered fewer than {counted(fewest, 'prompt')}"
    return timeline.take(keep, label), names
