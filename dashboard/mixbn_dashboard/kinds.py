"""What differs between the three kinds of result: one network, groups, and targets."""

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
    if isinstance(result, mixbn.TargetResult):
        return result.blocks
    if isinstance(result, mixbn.GroupedResult):
        return result.runs
    return result and result.chains


def one_network(result: WholeResult, group: str = "") -> mixbn.Result:
    """That group's own result, or the first group's if there is no such group."""
    if isinstance(result, mixbn.Result):
        return result
    names = list(result.groups)
    return result.groups[group if group in names else names[0]]


def group_names(result: mixbn.AnyResult | None) -> list[str]:
    return list(result.groups) if isinstance(result, mixbn.GroupedResult) else []


def size(result: mixbn.AnyResult) -> str:
    covariates = len(result.observations.covariates)
    if isinstance(result, mixbn.TargetResult):
        counts = {"target": len(result.items), "regulator": len(result.observations.regulators)}
    else:
        counts = {"group": len(group_names(result)), "item": len(result.items) - covariates}
    counts |= {"covariate": covariates, "observation": result.observations.count}
    return ", ".join(f"{n:,} {noun}{'s' * (n != 1)}" for noun, n in counts.items() if n)
