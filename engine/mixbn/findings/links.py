"""One row for each link of the networks, what a row says, and two results side by side."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mixbn.findings.draws import interval_around, interval_given_link
from mixbn.findings.inputs import cached_by
from mixbn.findings.networks.names import network_names, of_network, require_name
from mixbn.graph.edge_index import KEY, Cells, cells_of, cells_where, table_of
from mixbn.results.grouped import GroupedResult
from mixbn.results.single import Result

FITTED_GRAPH = (
    "The fitted graph holds an item's other answers at the same prompt fixed, so its lagged edges "
    "are no predictions, and may differ from the temporal links even in sign."
)
MODERATE, STRONG = 0.2, 0.4
"""The standardised weights at which each word begins to apply."""
_WEIGHTS = ["weight", "weight_low", "weight_high"]


def links(result: Result, network: str | None = None) -> pd.DataFrame:
    """Every allowed temporal and contemporaneous link once, most probable first.

    `network` chooses one of the two, or "between", or "fitted" for the graph that was sampled.

    from, to: item names, not labels; for a same-time link, in its more probable direction.
    lag: 0 or 1. kind: "same time", "lagged", "self-loop" or "between people". network: its name.
    probability, bayes_factor: for the link. evidence: "present", "absent" or "undecided".
    weight, weight_low, weight_high: given the link, with its 95% interval; NaN if no draw has it.
        It is a partial correlation between items at lag 0, and else a standardised coefficient,
        as it is throughout the fitted graph.
    p_sign: given the link, the probability of its weight's sign.
    p_direction: given the link, the probability that every equivalent graph has from → to.
    directed: whether to draw an arrowhead. True at lag 1 and from a covariate; otherwise only
        where the direction would replicate.
    trusted: whether the probability is within the tolerance already.
    """
    require_name(network)
    apart = network == "fitted" or (network == "between" and network in network_names(result))
    table = _table(result, network if apart else None)
    return table[table["network"] == network].reset_index(drop=True) if network else table.copy()


def networks(result: Result | GroupedResult) -> pd.DataFrame:
    """The content of networks.csv: a row for each group, network and link.

    group, network, from, to, probability, evidence, bayes_factor, directed: as in `links`.
    weight, weight_low, weight_high: with 0 for the graphs that lack the link; a 95% interval.
    """
    tables = (_averaged(own, name) for own in result.each_network for name in network_names(own))
    columns = ["group", "network", "from", "to", "probability", "evidence", *_WEIGHTS]
    return pd.concat(tables, ignore_index=True)[[*columns, "bayes_factor", "directed"]]


def _averaged(result: Result, network: str) -> pd.DataFrame:
    estimate, table = of_network(result, network), links(result, network).assign(group=result.group)
    cells = cells_of(result.items, table)
    mean = estimate.averaged_weight[cells]
    table[_WEIGHTS] = np.column_stack([mean, *interval_around(mean, estimate.draws[:, *cells])])
    return table.iloc[np.lexsort(cells)]


def named(result: Result, cells: Cells, network: str | None) -> pd.DataFrame:
    """These cells as from, to, lag, kind and network."""
    table = table_of(result.items, cells)
    same_time = "between people" if network == "between" else "same time"
    kinds = [table["lag"] == 0, table["from"] == table["to"]]
    table["kind"] = np.select(kinds, [same_time, "self-loop"], "lagged")
    return table.assign(network=network or np.where(table["lag"], "temporal", "contemporaneous"))


@cached_by(of_network)
def _table(result: Result, network: str | None) -> pd.DataFrame:
    estimate = of_network(result, network)
    cells = cells_where(estimate.listed)
    table = named(result, cells, network)
    for name in ("probability", "evidence", "bayes_factor", "weight"):
        table[name] = getattr(estimate, name)[cells]
    table["weight_low"], table["weight_high"] = interval_given_link(estimate.draws[:, *cells])
    for name in ("p_sign", "p_direction", "directed", "trusted"):
        table[name] = getattr(estimate, name)[cells]
    if network == "fitted":
        table["evidence"] = table[KEY].merge(result.edges)["evidence"]
    return largest_first(table, table["probability"].round(2), table["weight"].abs())


def largest_first(table: pd.DataFrame, *keys: pd.Series) -> pd.DataFrame:
    """By the first key, with ties left to the next, and then to the present order."""
    order = np.lexsort([-key.to_numpy(float) for key in reversed(keys)])
    return table.iloc[order].reset_index(drop=True)


def claim(result: Result, link: Mapping[Any, Any], weight: float) -> str:
    """What a link with a weight of this sign says."""
    source, target = (result.presentation.label(link[end]) for end in ("from", "to"))
    way, habit = ("higher", "linger") if weight > 0 else ("lower", "swing back")
    return {
        "same time": f"Higher {source} goes with {way} {target} at the same moment",
        "lagged": f"Higher {source} predicts {way} {target} at the next prompt",
        "self-loop": f"{source} tends to {habit}: a high answer predicts a {way} one at the next "
        "prompt",
        "between people": f"People with higher {source} on average tend to have {way} {target} on "
        "average",
    }[link["kind"]]


def compare(one: Result, other: Result) -> pd.DataFrame:
    """Two results link by link, the largest difference first. Modes and items may differ.

    from, to, lag, kind: as in `links`, in the direction that `one` gives a same-time link.
    probability_one, probability_other, and likewise evidence_, weight_, weight_low_ and
        weight_high_: NaN where that result does not allow the link.
    difference: probability_other less probability_one.
    agreement: "same" evidence; "opposite" (present against absent, or present with opposite
        signs); "unsettled" (undecided in just one); "only in one" or "only in other".
    """
    first, second = keyed(links(one)), keyed(links(other))
    table = pd.concat([first, second[~second.index.isin(first.index)]])[[*KEY, "kind"]]
    for own, suffix in ((first, "_one"), (second, "_other")):
        table = table.join(own[["probability", "evidence", *_WEIGHTS]].add_suffix(suffix))
    table["difference"] = table["probability_other"] - table["probability_one"]
    mine, theirs = table["evidence_one"], table["evidence_other"]
    flipped = (mine == "present") & (table["weight_one"] * table["weight_other"] < 0)
    cases = {
        "only in one": theirs.isna(),
        "only in other": mine.isna(),
        "same": (mine == theirs) & ~flipped,
        "unsettled": (mine == "undecided") | (theirs == "undecided"),
    }
    table["agreement"] = np.select(list(cases.values()), list(cases), "opposite")
    gap = (table["probability_other"].fillna(0) - table["probability_one"].fillna(0)).abs()
    return largest_first(table, gap)


def keyed(table: pd.DataFrame) -> pd.DataFrame:
    """Links indexed so that a same-time link has one key, whichever way it is listed."""
    swap = (table["lag"] == 0) & (table["from"] > table["to"])
    ends = [table["from"].mask(swap, table["to"]), table["to"].mask(swap, table["from"])]
    return table.set_axis(pd.MultiIndex.from_arrays([*ends, table["lag"]], names=["a", "b", "at"]))
