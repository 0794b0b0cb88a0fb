"""Checks on arrays from a file. Kernels check no bounds, so they must see nothing else first.

Each raises ValueError, which `saving.opened` reports as damage.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mixbn.arrays import Bools, Ints
from mixbn.graph.cpdag import are_acyclic
from mixbn.model.target import Target
from mixbn.samplers.parent_sets import needs_order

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


def check_target(target: Target) -> None:
    nodes, columns = target.allowed.shape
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
    check_layout(target._asdict(), layout)
    require(columns in (nodes, 2 * nodes) and not target.allowed.diagonal().any(), "edges")
    require(target.freedom > 0 and 0 < target.fan_in <= columns, "freedom or fan-in")
    scale = np.sqrt(np.abs(target.gram.diagonal()))
    require(np.abs(target.gram - target.gram.T) < _ROUNDING * np.outer(scale, scale), "gram")
    # Its LinAlgError is a ValueError.
    np.linalg.cholesky(target.gram + np.diag(_ROUNDING * scale**2))
    check_dags(target, target.required)


def check_edges(target: Target, graphs: Bools) -> None:
    """[..., child, parent]: every required edge, and no forbidden one."""
    require((target.required <= graphs) & (graphs <= target.allowed), "edges")


def check_dags(target: Target, graphs: Bools) -> None:
    check_edges(target, graphs)
    require(graphs.sum(axis=-1) <= target.fan_in, "number of parents")
    require(are_acyclic(graphs.reshape(-1, *target.allowed.shape).copy()), "cycle")


def check_order(target: Target, order: Ints) -> None:
    """Each node once, and after those of its required parents that need an order."""
    require(np.sort(order) == np.arange(len(order)), "order")
    earlier = target.required[:, : len(order)] & needs_order(target)
    require(~np.triu(earlier[np.ix_(order, order)]), "order")
