"""The three networks and the fitted graph: their names, and which of them a result has."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

import mixbn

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


def names(result: mixbn.Result | mixbn.GroupedResult) -> list[str]:
    """Those of the three that it has, or that any of its groups has."""
    owners = [result] if isinstance(result, mixbn.Result) else result.groups.values()
    found = {name for own in owners for name in mixbn.network_names(own)}
    return [name for name in TITLES if name in found]


def with_fitted(result: mixbn.Result | mixbn.GroupedResult) -> list[str]:
    """A dynamic model's graph is its temporal network, and is not offered twice."""
    return names(result) + [FITTED] * mixbn.MODES[result.settings.mode].same_time


def in_words(shown: Iterable[str]) -> str:
    return " ".join(f"{TITLES[name]}: {MEANINGS[name]}." for name in shown if name in TITLES)


def about_fitted(result: mixbn.Result | mixbn.GroupedResult) -> str:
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
    rows = _joined(mixbn.links(result), mixbn.links(result, "between"))
    return rows.sort_values("probability", key=lambda shares: -shares.round(2), kind="stable")


def differences(found: mixbn.Differences) -> pd.DataFrame:
    """Those of all three networks, the claimed ones first."""
    rows = _joined(found.table, found.between)
    return rows.sort_values("differs", ascending=False, kind="stable", ignore_index=True)


def of_link(link: Mapping[Any, Any]) -> str:
    """Its network, or for an edge of the fitted graph its lag, in words."""
    network = link.get("network") or ("temporal" if link["lag"] else "contemporaneous")
    return (LAG_TITLES[link["lag"]] if network == FITTED else TITLES[network]).lower()


def _joined(within: pd.DataFrame, between: pd.DataFrame) -> pd.DataFrame:
    # An empty table would lend the columns its own types.
    return pd.concat([within, between], ignore_index=True) if len(between) else within
