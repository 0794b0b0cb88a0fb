"""Checks on arrays from a file. Kernels check no bounds, so they must see nothing else first.

Each raises ValueError, which `archive.opened` reports as damage.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mixbn.arrays import Bools, Ints
from mixbn.graph.cpdag import are_acyclic
from mixbn.model.graph_prior import GraphPrior

Layout = dict[str, tuple[type, tuple[int, ...]]]
"""Each array's type and shape, by its name."""

_LARGEST = 1e13
"""Beyond any score that the limits on rows and settings allow, and far from overflow."""
_ROUNDING = 1e-9


def require(holds: Any, what: str) -> None:
    if not np.all(holds):
        raise ValueError(f"Impossible {what}.")


def check_layout(arrays: Mapping[str, Any], layout: Layout) -> None:
    """Just these arrays, with numbers of an ordinary size."""
    require(arrays.keys() == layout.keys(), "set of arrays")
    for name, (kind, shape) in layout.items():
        array = np.asarray(arrays[name])
        require(array.dtype == kind and array.shape == shape, f"type or shape of {name}")
        values, largest = (array.view(np.uint8), 1) if kind is np.bool_ else (array, _LARGEST)
        require(-largest <= values.min(initial=0) <= values.max(initial=0) <= largest, name)


def check_saved_posterior(saved: Mapping[str, Any]) -> None:
    """By the names in the file."""
    nodes, columns = saved["allowed"].shape
    edges, sizes = (nodes, columns), (columns + 1,)
    layout: Layout = {
        "gram": (np.float64, (columns, columns)),
        "freedom": (np.float64, ()),
        "size_score": (np.float64, sizes),
        "log_odds": (np.float64, edges),
        "allowed": (np.bool_, edges),
        "required": (np.bool_, edges),
        "fan_in": (np.int64, ()),
        "size_prior": (np.float64, sizes),
    }
    check_layout(saved, layout)
    require(columns in (nodes, 2 * nodes) and not saved["allowed"].diagonal().any(), "edges")
    require(saved["freedom"] > 0 and 0 < saved["fan_in"] <= columns, "freedom or fan-in")
    gram, scale = saved["gram"], np.sqrt(np.abs(saved["gram"].diagonal()))
    require(np.abs(gram - gram.T) < _ROUNDING * np.outer(scale, scale), "gram")
    # Its LinAlgError is a ValueError.
    np.linalg.cholesky(gram + np.diag(_ROUNDING * scale**2))


def check_edges(prior: GraphPrior, graphs: Bools) -> None:
    """[..., child, parent]: every required edge, and no forbidden one."""
    require((prior.required <= graphs) & (graphs <= prior.allowed), "edges")


def check_dags(prior: GraphPrior, graphs: Bools) -> None:
    check_edges(prior, graphs)
    require(graphs.sum(axis=-1) <= prior.fan_in, "number of parents")
    require(are_acyclic(graphs.reshape(-1, *prior.allowed.shape).copy()), "cycle")


def check_order(prior: GraphPrior, order: Ints) -> None:
    """Each node once, and after those of its required parents that need an order."""
    require(np.sort(order) == np.arange(len(order)), "order")
    earlier = prior.required[:, : len(order)] & prior.needs_order()
    require(~np.triu(earlier[np.ix_(order, order)]), "order")
