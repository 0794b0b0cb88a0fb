"""Where each edge lies in an array, and what it is called in a table.

Edge arrays end in [child, parent]. Their parents are the nodes, and then any lagged copies of them.
Tables name an edge by from, to and lag.
"""

from collections.abc import Sequence
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixbn.arrays import Bools, Floats, Ints

KEY = ["from", "to", "lag"]
Cells = tuple[Ints, Ints]
"""The child and the parent of some edges. It indexes an edge array."""
_Edges = TypeVar("_Edges", bound=NDArray[Any])


def column(node: int, lag: int, nodes: int) -> int:
    return node + lag * nodes


def at_lag(edges: _Edges, lag: int) -> _Edges:
    """A view of [child, node]. It has no columns if the network has no such lag."""
    nodes = edges.shape[-2]
    return cast(_Edges, edges[..., lag * nodes : (lag + 1) * nodes])


def reverse(edges: _Edges) -> _Edges:
    """In each cell, the value of the opposite arrow. A lagged arrow has none, and gets 0."""
    opposite = cast(_Edges, np.zeros_like(edges))
    at_lag(opposite, 0)[:] = at_lag(edges, 0).swapaxes(-1, -2)
    return opposite


def either_way(arrows: Floats) -> Floats:
    """The probability of a link in either direction, from those of the arrows."""
    return np.minimum(arrows + reverse(arrows), 1.0)


def between_items(chosen: Bools, items: int, lag: int) -> Bools:
    """Those at this lag that join two different nodes among the first `items`."""
    among = np.zeros_like(chosen)
    at_lag(among, lag)[:items, :items] = ~np.eye(items, dtype=np.bool_)
    return among & chosen


def cells_where(chosen: Bools) -> Cells:
    """In the order of every table: by lag, from and to."""
    parents, children = np.nonzero(chosen.T)
    return children, parents


def table_of(nodes: Sequence[str], cells: Cells) -> pd.DataFrame:
    names = pd.Index(list(nodes), dtype="str")
    lags, sources = np.divmod(cells[1], len(names))
    return pd.DataFrame({"from": names[sources], "to": names[cells[0]], "lag": lags})


def cells_of(nodes: Sequence[str], table: pd.DataFrame) -> Cells:
    child, source = (pd.Index(nodes).get_indexer(pd.Index(table[end])) for end in ("to", "from"))
    return child, source + len(nodes) * table["lag"].to_numpy()
