"""One row for each link, the data behind it, and two results side by side."""

import functools
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from mixbn.analysis.weights import same_time_weights
from mixbn.compiling import Floats
from mixbn.errors import InputError
from mixbn.findings.draws import item_count, place_of, require_one_network
from mixbn.groups.result import GroupedResult
from mixbn.model.settings import MODES
from mixbn.run.chain import Chain
from mixbn.run.result import Result

SUPPORTED_DIRECTION = 0.9
KEY = ["from", "to", "lag"]
_WEIGHTS = ["weight", "weight_low", "weight_high"]
_TABLES: WeakKeyDictionary[Chain, pd.DataFrame] = WeakKeyDictionary()


def links(result: Result) -> pd.DataFrame:
    """Every allowed link, most probable first. A same-time link appears once.

    from, to: item names, not labels; for a same-time link, in its more probable direction.
    lag: 0 or 1. kind: "same time", "lagged" or "self-loop".
    probability: of a link in either direction. evidence: "present", "absent" or "undecided".
    weight, weight_low, weight_high: the standardised coefficient given the link, with its 95%
        interval. NaN if no sampled graph has the link.
    p_direction: given the link, the probability that every equivalent network has from → to.
    directed: whether to draw an arrowhead. True at lag 1 and from a covariate; otherwise it needs a
        probability above 0.5 and a p_direction of at least 0.9.
    """
    require_one_network(result)
    if result.chains[0] not in _TABLES:
        _TABLES[result.chains[0]] = _link_table(result)
    return _TABLES[result.chains[0]].copy()


def _link_table(result: Result) -> pd.DataFrame:
    table = result.edges.rename(columns={"p_link": "probability"})
    child, parent = result.problem.cells
    lagged = parent >= len(result.items)
    source = parent % len(result.items)
    scores = table["score"].to_numpy()
    # A forbidden arrow scores below any allowed one, so the allowed direction is listed.
    square = np.full((len(result.items),) * 2, -1.0)
    square[child[~lagged], source[~lagged]] = np.nan_to_num(scores[~lagged])
    forward, backward = square[child, source], square[source, child]
    weights = np.array(same_time_weights(result.problem.target, result.graphs))[:, child, source]
    table[_WEIGHTS] = np.where(lagged[:, None], table[_WEIGHTS], weights.T)
    compelled = np.minimum(table["probability"] - backward.clip(0), scores).clip(0)
    one_way = lagged | (source >= item_count(result))
    table["p_direction"] = np.where(one_way, 1.0, pd.Series(compelled) / table["probability"])
    supported = (table["p_direction"] >= SUPPORTED_DIRECTION) & (table["probability"] > 0.5)
    table["directed"] = one_way | supported
    table["kind"] = np.select([~lagged, source == child], ["same time", "self-loop"], "lagged")
    table = table[lagged | (forward > backward) | ((forward == backward) & (source < child))]
    order = np.lexsort((-table["weight"].abs(), -table["probability"].round(2)))
    columns = [*KEY, "kind", "probability", "evidence", *_WEIGHTS, "p_direction", "directed"]
    return pd.DataFrame(table[columns].iloc[order]).reset_index(drop=True)


def edge_data(result: Result, source: str, target: str, lag: int) -> pd.DataFrame:
    """The points behind an edge: a row for each observation, in standard deviations.

    x, y: the source (one prompt earlier at lag 1) and the target, as the model saw them.
    x_adjusted, y_adjusted: both less what the target's other probable parents predict. Their
        slope is close to the edge's weight.
    """
    child, parent = place_of(result, target), place_of(result, source)
    values, nodes, items = result.observations.every_row, len(result.items), item_count(result)
    mode = result.problem.settings.mode
    possible = [MODES[mode].same_time and parent != child, MODES[mode].lagged]
    possible = possible if parent < items else [True, False]
    if lag not in (0, 1) or child >= items or not possible[int(lag)]:
        raise InputError(f"A {mode} network has no edge '{source}' → '{target}' at lag {lag!r}.")
    parent += int(lag) * nodes
    others = result.graphs[:, child].sum(axis=0) > len(result.graphs) / 2
    others[parent] = False
    values = np.nan_to_num(values[~np.isnan(values[:, [parent, child]]).any(axis=1)])
    points = values[:, [parent, child]]
    design = np.column_stack([np.ones(len(values)), values[:, others]])
    adjusted = points - design @ np.linalg.lstsq(design, points)[0]
    return pd.DataFrame(
        np.hstack([points, adjusted]), columns=["x", "y", "x_adjusted", "y_adjusted"]
    )


def affinity(result: Result | GroupedResult) -> Floats:
    """[item, item]: the largest probability of any link between two items, in any group."""
    if isinstance(result, GroupedResult):
        return functools.reduce(np.maximum, map(affinity, result.groups.values()))
    require_one_network(result)
    edges, nodes = result.edges, len(result.items)
    child, parent = result.problem.cells
    square = np.zeros((nodes, nodes))
    np.maximum.at(square, (child, parent % nodes), edges["p_link"].fillna(0).to_numpy())
    np.fill_diagonal(square, 0)
    return np.maximum(square, square.T)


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
        keyed(links(result)).drop(columns=["p_direction", "directed"]) for result in (one, other)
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
