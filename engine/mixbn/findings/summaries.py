"""The networks in a few numbers: strengths, overall connectivity and explained variance."""

import numpy as np
import pandas as pd

from mixbn.arrays import Floats
from mixbn.findings.draws import fitted_draws, summarised
from mixbn.findings.inputs import item_count, mode_of, require_draws
from mixbn.findings.networks.between import between_chains
from mixbn.findings.networks.contemporaneous import shock_precisions
from mixbn.findings.networks.names import network_names, of_network
from mixbn.findings.networks.within import within
from mixbn.graph.edge_index import at_lag, between_items
from mixbn.results.single import Result


def strengths(result: Result) -> pd.DataFrame:
    """Each item's summed absolute weights, without self-loops, in item order: this is no ranking.

    A covariate's links are its own "same time" strength, and add to no item's.

    item; measure: "in" and "out" in the temporal network, and "same time" in the contemporaneous
    one (only those of the mode appear); estimate (the median), low and high (95%).
    """
    require_draws(result)
    tables = (
        pd.DataFrame({"item": result.items, "measure": measure, **summarised(draws)})
        for measure, draws in strength_centralities(result, within(result).draws).items()
    )
    return pd.concat(tables, ignore_index=True)


def strength_centralities(result: Result, weights: Floats) -> dict[str, Floats]:
    """[draw, node] for each measure, from the [draw, child, parent] of `within`."""
    nodes, names = len(result.items), network_names(result)
    totals: dict[str, Floats] = {}
    if "temporal" in names:
        lagged = np.abs(at_lag(weights, 1)) * (1 - np.eye(nodes))
        totals |= {"in": lagged.sum(axis=2), "out": lagged.sum(axis=1)}
    if "contemporaneous" in names:
        totals["same time"] = np.abs(at_lag(weights, 0)).sum(axis=1)
    return totals


def connectivity(result: Result) -> pd.DataFrame:
    """The summed absolute weights of each network's present links between items (global strength).

    network; estimate (the median), low and high (95%). `high` also counts the links that are not
    clear. More data make more links clear, so compare groups with `differences`.
    """
    require_draws(result)
    items, rows = item_count(result), []
    for name in _networks_of_items(result):
        estimate = of_network(result, name)
        counted = between_items(estimate.listed, items, lag=int(name == "temporal"))
        sets = counted & (estimate.evidence == "present"), counted
        sums = np.column_stack([np.abs(estimate.draws[:, own]).sum(axis=1) for own in sets])
        (middle, _), (low, _), (_, high) = summarised(sums).values()
        rows.append((name, middle, low, high))
    return pd.DataFrame(rows, columns=["network", "estimate", "low", "high"])


def predictability(result: Result) -> pd.DataFrame:
    """R² for each item and network.

    item; network; estimate (the median), low and high (95%). It is, in the temporal network, the
    share of the item's variance that the previous prompt and any covariates predict; in the
    contemporaneous one, the share of the rest that the other items explain; and between people, the
    share of the variance of people's means that their other means explain.
    """
    require_draws(result)
    items = result.items[: item_count(result)]
    tables = (
        pd.DataFrame({"item": items, "network": name, **summarised(_explained(result, name))})
        for name in _networks_of_items(result)
    )
    return pd.concat(tables, ignore_index=True)


def _explained(result: Result, network: str) -> Floats:
    items, covariance = item_count(result), result.observations.covariance
    if network == "temporal":
        weights = within(result).draws[:, :items, items:]
        predicted = np.sum(weights @ covariance[items:, items:] * weights, axis=2)
        return np.asarray(predicted / covariance.diagonal()[:items].clip(1e-9)).clip(0, 1)
    fit = between_chains(result) if network == "between" else result
    precisions = shock_precisions(fitted_draws(fit), items)
    inflation = (precisions * np.linalg.inv(precisions)).diagonal(axis1=1, axis2=2)
    return np.asarray(1 - 1 / inflation).clip(0, 1)


def _networks_of_items(result: Result) -> list[str]:
    """Without a contemporaneous network that has only the covariates' links."""
    same_time = mode_of(result).same_time
    return [name for name in network_names(result) if same_time or name != "contemporaneous"]
