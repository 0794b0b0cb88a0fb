"""The rows of the data: whose they are, when they were answered, and what becomes of them."""

from typing import Any, Literal

import pandas as pd

import mixbn
from mixbn_dashboard.look import counted
from mixbn_dashboard.markup import Html, fill, joined, note

_NONE_COMPLETE = "No observation is complete, so the fit rests on the answers that each row has."
_STEP = '<tr class="{}"><td class="number" width="70">{}</td><td>{}</td></tr>'


def origin(data: mixbn.Diary) -> Literal["patient", "cohort", "samples"]:
    """Whether the rows are one person's diary, several people's, or no diary at all."""
    if data.is_experiment:
        return "samples"
    if len(data.compliance) > 1:
        return "cohort"
    return "patient" if data.roles.day or data.roles.beep or data.roles.time else "samples"


def used(observations: mixbn.Observations | mixbn.Transitions) -> str:
    """A study that asks only some items at each prompt has no complete observation."""
    count, others = observations.count, observations.other_rows
    if not count:
        return counted(others, "partly answered row")
    return counted(count, "observation") + f" and {counted(others, 'other row')}" * bool(others)


def group_sizes(cleaned: mixbn.Cleaned) -> pd.DataFrame:
    """`Cleaned.group_sizes`, with `other_rows` if there are any."""
    others = [rows.other_rows for rows in cleaned.groups.values()]
    return cleaned.group_sizes.assign(other_rows=others) if any(others) else cleaned.group_sizes


def time_axis(data: mixbn.Diary, times: "pd.Index[Any]") -> tuple["pd.Index[Any]", str]:
    """Where one person's prompts lie, and the title of the axis. Dates need none."""
    # Days may start afresh in each study period.
    if times.hasnans or not times.is_monotonic_increasing:
        return pd.RangeIndex(len(times)) + 1, "Prompt"
    title = "Day" if data.roles.day else "Time" if data.roles.time else "Prompt"
    return times, "" if isinstance(times, pd.DatetimeIndex) else title


def ledger(observations: mixbn.Observations | mixbn.Cleaned | mixbn.Transitions) -> Html:
    lines = [
        fill(_STEP, "", f"{-step.lost:+,}".replace("-", "−"), step.label)
        if step.lost
        else fill(_STEP, "total" * bool(step.left), f"{step.left:,}", step.label)
        for step in observations.ledger
    ]
    lines += [fill(_STEP, "", f"{count:,}", label) for label, count in observations.tallies.items()]
    remark = note(_NONE_COMPLETE * (not observations.count))
    return fill("<table>{}</table>{}", joined(lines), remark)
