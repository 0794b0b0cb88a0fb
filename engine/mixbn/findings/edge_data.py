"""The points behind a link."""

import numpy as np
import pandas as pd

from mixbn.errors import InputError
from mixbn.findings.inputs import item_count, place_of
from mixbn.findings.networks.between import person_means
from mixbn.findings.networks.names import network_names, of_network
from mixbn.graph.edge_index import column
from mixbn.results.single import Result
from mixbn.settings import MODES

_COLUMNS = ["x", "y", "x_adjusted", "y_adjusted"]
_MODE_OF = {"temporal": "dynamic", "contemporaneous": "static", "between": "static"}


def edge_data(
    result: Result, source: str, target: str, lag: int, network: str | None = None
) -> pd.DataFrame:
    """A row for each observation, or between people for each person, in standard deviations.

    `network` is as in `links`.

    x, y: the source (one prompt earlier at lag 1) and the target, as the model saw them.
    x_adjusted, y_adjusted: both less what the probable links that this one holds fixed predict.
        Their slope is close to the link's weight.
    """
    child, parent = place_of(result, target), place_of(result, source)
    items, mode = item_count(result), result.problem.settings.mode
    kinds = MODES[_MODE_OF.get(network or "", mode)]
    possible = [kinds.same_time and parent != child, kinds.lagged]
    possible = possible if parent < items else [network not in ("temporal", "between"), False]
    if network in _MODE_OF and network not in network_names(result):
        raise InputError(f"This result has no {network} network.")
    if lag not in (0, 1) or child >= items or not possible[int(lag)]:
        name = network if network in _MODE_OF else mode
        raise InputError(f"A {name} network has no edge '{source}' → '{target}' at lag {lag!r}.")
    parent = column(parent, int(lag), len(result.items))
    probable = of_network(result, network).probability > 0.5
    is_partial = parent < items and network != "fitted"
    others = probable[child] | probable[parent if is_partial else child]
    if network == "fitted":
        others = result.arrows[child] > 0.5
    elif not is_partial:
        others[:items] = False
    others[[parent, child]] = False
    values = person_means(result).values if network == "between" else result.observations.every_row
    values = np.nan_to_num(values[~np.isnan(values[:, [parent, child]]).any(axis=1)])
    points = values[:, [parent, child]]
    design = np.column_stack([np.ones(len(values)), values[:, np.flatnonzero(others)]])
    adjusted = points - design @ np.linalg.lstsq(design, points)[0]
    if is_partial and len(points):
        adjusted /= adjusted.std(axis=0).clip(1e-9)
    return pd.DataFrame(np.hstack([points, adjusted]), columns=_COLUMNS)
