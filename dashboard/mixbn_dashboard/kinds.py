"""What differs between the three kinds of result: one network, groups, and targets."""

from typing import Literal

import pandas as pd

import mixbn

WholeResult = mixbn.Result | mixbn.GroupedResult
"""The kinds in which any item may be linked to any other."""


def has_scores(result: mixbn.AnyResult) -> bool:
    """Whether any work was done, if only in the warm-up."""
    if isinstance(result, mixbn.TargetResult):
        return bool(result.finished.any())
    return bool(result.steps)


def has_findings(result: mixbn.AnyResult) -> bool:
    return has_scores(result) if isinstance(result, mixbn.TargetResult) else bool(result.draws)


def work_of(result: mixbn.AnyResult | None) -> object:
    """An object that stays the same until the run goes on."""
    return result and result.draws_key


def one_network(result: WholeResult, group: str = "") -> mixbn.Result:
    """That group's own result, or the first group's if there is no such group."""
    if isinstance(result, mixbn.Result):
        return result
    names = list(result.groups)
    return result.groups[group if group in names else names[0]]


def group_names(result: mixbn.AnyResult | None) -> list[str]:
    return list(result.groups) if isinstance(result, mixbn.GroupedResult) else []


def labels(result: WholeResult) -> list[str]:
    return [result.presentation.label(item) for item in result.items]


def is_cohort(result: WholeResult) -> bool:
    """Whether a network stands for several people."""
    owners = [result] if isinstance(result, mixbn.Result) else result.groups.values()
    return any(len(own.observations.people) > 1 for own in owners)


def origin(data: mixbn.Diary) -> Literal["patient", "cohort", "samples"]:
    """Whether the rows are one person's diary, several people's, or no diary at all."""
    if data.is_experiment:
        return "samples"
    if len(data.compliance) > 1:
        return "cohort"
    return "patient" if data.roles.day or data.roles.beep or data.roles.time else "samples"


def size(result: mixbn.AnyResult) -> str:
    covariates = len(result.observations.covariates)
    if isinstance(result, mixbn.TargetResult):
        counts = {"target": len(result.items), "regulator": len(result.observations.regulators)}
    else:
        counts = {"group": len(group_names(result)), "item": len(result.items) - covariates}
    counts["covariate"] = covariates
    parts = [_counted(count, noun) for noun, count in counts.items() if count]
    return ", ".join([*parts, rows_used(result.observations)])


def rows_used(observations: mixbn.Observations | mixbn.Transitions) -> str:
    """A study that asks only some items at each prompt has no complete observation."""
    count, others = observations.count, observations.other_rows
    if not count:
        return _counted(others, "partly answered row")
    return _counted(count, "observation") + f" and {_counted(others, 'other row')}" * bool(others)


def group_sizes(cleaned: mixbn.Cleaned) -> pd.DataFrame:
    """`Cleaned.group_sizes`, with `other_rows` if there are any."""
    others = [rows.other_rows for rows in cleaned.groups.values()]
    return cleaned.group_sizes.assign(other_rows=others) if any(others) else cleaned.group_sizes


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
