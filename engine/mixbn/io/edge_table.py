"""A table of edges, such as a true network or prior knowledge, as a list or a matrix."""

from pathlib import Path

import pandas as pd

from mixbn.errors import InputError
from mixbn.io.cells import tidy
from mixbn.io.files import load
from mixbn.io.formats import parse
from mixbn.io.options import Reading

EdgeSource = str | Path | pd.DataFrame | dict[str, bytes]
KEY = ["group", "from", "to", "lag"]
LAGGED_SUFFIX = "@lag1"


def read_edges(source: EdgeSource) -> pd.DataFrame:
    """The edges as group (empty without groups), from, to, lag and any further columns.

    A list has the columns from and to. A matrix has a column for each child and a row for each
    parent, named in the first column or the index, with NAME@lag1 for a lagged one.
    """
    table = source if isinstance(source, pd.DataFrame) else parse(load(source), Reading()).frame
    table = table.rename(columns=tidy).dropna(how="all")
    listed = table.rename(columns=lambda name: name.lower() if name.lower() in KEY else name)
    if listed.columns.has_duplicates:
        twice = listed.columns[listed.columns.duplicated()][0]
        raise InputError(f"The table of edges has two columns named '{twice}'.")
    return _checked(listed if {"from", "to"} <= set(listed) else _matrix_as_list(table))


def _names(column: pd.Series) -> pd.Series:
    """Spelt as the columns of a diary are, so that the two match."""
    places, distinct = pd.factorize(column, use_na_sentinel=False)
    return pd.Series(pd.Index([tidy(name) for name in distinct], dtype="str")[places], column.index)


def _checked(edges: pd.DataFrame) -> pd.DataFrame:
    edges = edges.reset_index(drop=True)
    edges = edges.assign(group=edges.get("group", ""), lag=edges.get("lag", 0))
    for column in ("group", "from", "to"):
        edges[column] = _names(edges[column])
    lag = pd.to_numeric(edges["lag"], errors="coerce")
    faults = {
        "lacks a name under 'from' or 'to'": (edges["from"] == "") | (edges["to"] == ""),
        "needs a lag of 0 (same time) or 1": ~lag.isin([0, 1]),
        "has no group, though others do": (edges["group"] == "") & any(edges["group"]),
    }
    for fault, rows in faults.items():
        if rows.any():
            raise InputError(f"Edge {rows.argmax() + 1} in the table of edges {fault}.")
    return edges.assign(lag=lag.astype(int))[[*KEY, *edges.columns.drop(KEY)]]


def _matrix_as_list(table: pd.DataFrame) -> pd.DataFrame:
    if isinstance(table.index.dtype, pd.StringDtype):
        table = table.reset_index()
    names = _names(table.iloc[:, 0]) if table.shape[1] > 1 else None
    if names is None or not set(table.columns[1:]) <= {*names.str.removesuffix(LAGGED_SUFFIX)}:
        raise InputError(
            "A table of edges needs the columns 'from' and 'to', or must be a matrix "
            "whose first column names the same items as its header."
        )
    matrix = table.iloc[:, 1:].set_axis(names)
    edges = matrix.fillna(0).stack().rename_axis([None, None]).reset_index()
    edges.columns = pd.Index(["from", "to", "weight"])
    edges["weight"] = pd.to_numeric(edges["weight"], errors="coerce")
    if edges["weight"].hasnans:
        parent, child, _ = edges[edges["weight"].isna()].iloc[0]
        raise InputError(f"The matrix of edges needs a number in row '{parent}', column '{child}'.")
    edges["lag"] = edges["from"].str.endswith(LAGGED_SUFFIX).astype(int)
    edges["from"] = edges["from"].str.removesuffix(LAGGED_SUFFIX)
    edges = edges[edges["weight"] != 0]
    return edges.drop(columns="weight") if (edges["weight"] == 1).all() else edges
