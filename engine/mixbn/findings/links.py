"""One row for each link of the networks, and two results side by side."""

import functools

import numpy as np
import pandas as pd

from mixbn.compiling import Floats, Ints
from mixbn.findings.draws import once_for_chains, once_for_data, summarised
from mixbn.findings.networks import estimates
from mixbn.findings.networks.estimates import network_names
from mixbn.groups.result import GroupedResult
from mixbn.run.result import Result

KEY = ["from", "to", "lag"]
FITTED_GRAPH = (
    "The fitted graph holds an item's other answers at the same prompt fixed, so its lagged edges "
    "are no predictions, and may differ from the temporal links even in sign."
)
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
    if network == "fitted":
        return _fitted_links(result).copy()
    if network == "between" and network in network_names(result):
        return _between_links(result).copy()
    estimates.require_name(network)
    table = _within_links(result)
    return table[table["network"] == network].reset_index(drop=True) if network else table.copy()


def networks(result: Result | GroupedResult) -> pd.DataFrame:
    """The content of networks.csv: a row for each group, network and link.

    group, network, from, to, probability, evidence, bayes_factor, directed: as in `links`.
    weight, weight_low, weight_high: with 0 for the graphs that lack the link; a 95% interval.
    """
    if isinstance(result, GroupedResult):
        return pd.concat(map(networks, result.groups.values()), ignore_index=True)
    tables = []
    for name in network_names(result):
        estimate, table = estimates.of_network(result, name), links(result, name)
        child, parent = cells_of(result, table)
        _, low, high = summarised(estimate.draws[:, child, parent]).values()
        # The mean of a link that under 2.5% of the graphs have would lie outside its interval.
        mean = estimate.averaged_weight[child, parent]
        table[_WEIGHTS] = np.column_stack([mean, np.minimum(low, mean), np.maximum(high, mean)])
        tables.append(table.iloc[np.lexsort((child, parent))])
    columns = ["network", "from", "to", "probability", "evidence", *_WEIGHTS]
    table = pd.concat(tables, ignore_index=True)[[*columns, "bayes_factor", "directed"]]
    table.insert(0, "group", result.problem.group)
    return table


def cells_of(result: Result, table: pd.DataFrame) -> tuple[Ints, Ints]:
    """The child and the parent of each link."""
    child, source = (
        pd.Index(result.items).get_indexer(pd.Index(table[end])) for end in ("to", "from")
    )
    return child, source + len(result.items) * table["lag"].to_numpy()


@once_for_chains
def _within_links(result: Result) -> pd.DataFrame:
    return _table(result, None)


@once_for_data
def _between_links(result: Result) -> pd.DataFrame:
    return _table(result, "between")


@once_for_chains
def _fitted_links(result: Result) -> pd.DataFrame:
    table = _table(result, "fitted")
    return table.assign(evidence=table[KEY].merge(result.edges)["evidence"])


def named(result: Result, child: Ints, parent: Ints, network: str | None) -> pd.DataFrame:
    """These cells as from, to, lag, kind and network."""
    items = np.array(result.items, dtype=object)
    lag, source = np.divmod(parent, len(items))
    same_time = "between people" if network == "between" else "same time"
    columns = {
        "from": items[source],
        "to": items[child],
        "lag": lag,
        "kind": np.select([lag == 0, source == child], [same_time, "self-loop"], "lagged"),
        "network": network or np.where(lag, "temporal", "contemporaneous"),
    }
    return pd.DataFrame(columns)


def _table(result: Result, network: str | None) -> pd.DataFrame:
    estimate = estimates.of_network(result, network)
    parent, child = np.nonzero(estimate.listed.T)
    low, high = _interval_given_link(estimate.draws[:, child, parent])
    table = named(result, child, parent, network).assign(
        probability=estimate.probability[child, parent],
        evidence=estimate.evidence[child, parent],
        bayes_factor=estimate.bayes_factor[child, parent],
        weight=estimate.weight[child, parent],
        weight_low=low,
        weight_high=high,
        p_sign=estimate.p_sign[child, parent],
        p_direction=estimate.p_direction[child, parent],
        directed=estimate.directed[child, parent],
        trusted=estimate.trusted[child, parent],
    )
    order = np.lexsort((-table["weight"].abs(), -table["probability"].round(2)))
    return table.iloc[order].reset_index(drop=True)


def _interval_given_link(draws: Floats) -> Floats:
    """By the rule of `summarised`, over the draws that are not 0. numpy's nanquantile is slow."""
    ordered = np.sort(np.where(draws == 0, np.nan, draws), axis=0)
    counts = np.count_nonzero(draws, axis=0)
    places = (np.outer([0.025, 0.975], counts + 1) - 1).clip(0, (counts - 1).clip(0))
    below, above = (
        np.take_along_axis(ordered, end(places).astype(int), 0) for end in (np.floor, np.ceil)
    )
    return np.asarray(below + places % 1 * (above - below))


def affinity(result: Result | GroupedResult) -> Floats:
    """[item, item]: the largest probability of any link between two items, in any group."""
    if isinstance(result, GroupedResult):
        return functools.reduce(np.maximum, map(affinity, result.groups.values()))
    estimate, nodes = estimates.within(result), len(result.items)
    chances = np.nan_to_num(estimate.probability) * estimate.listed
    square = chances.reshape(nodes, -1, nodes).max(axis=1)
    np.fill_diagonal(square, 0)
    return np.asarray(np.maximum(square, square.T))


def compare(one: Result, other: Result) -> pd.DataFrame:
    """Two results link by link, the largest difference first. Modes and items may differ.

    from, to, lag, kind: as in `links`, in the direction that `one` gives a same-time link.
    probability_one, probability_other, and likewise evidence_, weight_, weight_low_ and
        weight_high_: NaN where that result does not allow the link.
    difference: probability_other less probability_one.
    agreement: "same" evidence; "opposite" (present against absent, or present with opposite
        signs); "unsettled" (undecided in just one); "only in one" or "only in other".
    """
    first, second = (
        keyed(links(result))[[*KEY, "kind", "probability", "evidence", *_WEIGHTS]]
        for result in (one, other)
    )
    naming = [*KEY, "kind"]
    names = pd.concat([first[naming], second.loc[~second.index.isin(first.index), naming]])
    table = names.join(first.drop(columns=naming).add_suffix("_one"))
    table = table.join(second.drop(columns=naming).add_suffix("_other"))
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
    return table.iloc[np.argsort(-gap.to_numpy(), kind="stable")].reset_index(drop=True)


def keyed(table: pd.DataFrame) -> pd.DataFrame:
    """Links indexed so that a same-time link has one key, whichever way it is listed."""
    swap = (table["lag"] == 0) & (table["from"] > table["to"])
    ends = [table["from"].mask(swap, table["to"]), table["to"].mask(swap, table["from"])]
    return table.set_axis(pd.MultiIndex.from_arrays([*ends, table["lag"]], names=["a", "b", "at"]))
