"""The three networks and the fitted graph: their names, and which of them a result has."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

import mixbn

WholeResult = mixbn.Result | mixbn.GroupedResult
"""The kinds in which any item may be linked to any other."""
FITTED = "fitted"
TITLES = {
    "temporal": "Temporal",
    "contemporaneous": "Contemporaneous",
    "between": "Between people",
    FITTED: "Fitted graph",
}
MEANINGS = {
    "temporal": "what predicts the next prompt",
    "contemporaneous": "what goes together at the same moment",
    "between": "how people's averages go together",
    FITTED: "the edges that the chains sample",
}
LAG_TITLES = ("Same time", "Next prompt")
"""Of the fitted graph's edges."""


def of_group(result: Any, group: str = "") -> Any:
    """That group's own result, or else the first group's. A result without groups is its own."""
    groups = list(result.groups) if result else []
    return result.groups[group if group in groups else groups[0]] if groups else result


def labels(result: mixbn.AnyResult, items: Iterable[str] | None = None) -> list[str]:
    """The names that are shown for these items, or for all."""
    return list(map(result.presentation.label, result.items if items is None else items))


def names(result: WholeResult) -> list[str]:
    """Those of the three that it has, or that any of its groups has."""
    found = {name for own in result.each_network for name in mixbn.network_names(own)}
    return [name for name in TITLES if name in found]


def with_fitted(result: WholeResult) -> list[str]:
    """A dynamic model's graph is its temporal network, and is not offered twice."""
    return names(result) + [FITTED] * mixbn.MODES[result.settings.mode].same_time


def by_title(shown: Iterable[str]) -> dict[str, str]:
    return {TITLES[name]: name for name in shown}


def in_words(shown: Iterable[str]) -> str:
    return " ".join(f"{TITLES[name]}: {MEANINGS[name]}." for name in shown if name in TITLES)


def about_fitted(result: WholeResult) -> str:
    """How the fitted graph differs from the networks."""
    if mixbn.MODES[result.settings.mode].lagged:
        return mixbn.FITTED_GRAPH
    return (
        "The fitted graph regresses each item on its parents, so its weights are coefficients, "
        "not partial correlations."
    )


def links(result: mixbn.Result, network: str | None = None) -> pd.DataFrame:
    """One network's links, or those of all three, the most probable first."""
    if network:
        return mixbn.links(result, network)
    rows = joined_links(mixbn.links(result), mixbn.links(result, "between"))
    return rows.sort_values("probability", key=lambda shares: -shares.round(2), kind="stable")


def joined_links(within: pd.DataFrame, between: pd.DataFrame) -> pd.DataFrame:
    # An empty table would lend the columns its own types.
    return pd.concat([within, between], ignore_index=True) if len(between) else within
