"""A result in the formats of other programs."""

import io
import math
import re
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from mixbn.api import AnyResult
from mixbn.arrays import Floats
from mixbn.errors import InputError
from mixbn.findings.groups.differences import MOST_PAIRED_GROUPS, all_differences
from mixbn.findings.layout import layout
from mixbn.findings.links import links, networks
from mixbn.results.grouped import GroupedResult
from mixbn.results.nodewise.result import TargetResult
from mixbn.run.chain_set import Traces

MOST_ROWS = 100_000
"""In a sheet or a graph. edges.csv has no limit."""
_RANKED_BY = {"edges": "p_link", "links": "probability", "networks": "probability"}
_LEAST_COMPARED = 0.1
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def edges_xlsx(result: AnyResult) -> bytes:
    """A workbook with the sheets edges and networks (as the CSV files), links, and items.

    Groups add differences and, if coupled, coupling and hypernetwork. A network solved by target
    has regulators in place of links and networks. A sheet of notes says what was left out.
    """
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        for name, table in _tables(result).items():
            _fill(book.add_worksheet(name), table)
    return content.getvalue()


def _fill(sheet: Any, table: pd.DataFrame) -> None:
    """Cells are written by type. Left to guess, the writer takes =1+1 for a formula."""
    writers = {str: sheet.write_string, bool: sheet.write_boolean}
    table = table.replace([np.inf, -np.inf], ["inf", "-inf"])
    for column, (name, cells) in enumerate(table.items()):
        sheet.write_string(0, column, name)
        filled = np.flatnonzero(cells.notna() & (cells != ""))
        for row, cell in zip(filled.tolist(), cells.iloc[filled].tolist(), strict=True):
            writers.get(type(cell), sheet.write_number)(row + 1, column, cell)
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(table.columns) - 1, 14)


def _tables(result: AnyResult) -> dict[str, pd.DataFrame]:
    notes = []
    if isinstance(result, TargetResult):
        whole = len(result.items) * len(result.problem.sources) <= MOST_ROWS
        edges = result.edges if whole else result.strongest(MOST_ROWS, self_loops=True)
        tables = {"edges": edges, "regulators": result.regulators}
        notes += [f"'edges' has only the {len(edges):,} most probable rows."] * (not whole)
    else:
        tables = {"edges": result.edges, "links": _links(result), "networks": networks(result)}
    if isinstance(result, GroupedResult) and all(task.total_draws for task in result.tasks):
        if result.coupled:
            tables |= {"coupling": result.coupling, "hypernetwork": result.hypernetwork}
        table = pd.concat([all_differences(result, part=part) for part in ("table", "between")])
        chance = table[["p_first", "p_second"]].max(axis=1)
        tables["differences"] = table[table["differs"] | (chance >= _LEAST_COMPARED)]
        tables["connectivity differences"] = all_differences(result, part="connectivity")
        notes.append(
            f"'differences' leaves out links with a probability below {_LEAST_COMPARED:g} in both "
            "groups. Only the rows with 'differs' stood out when people or days were resampled."
        )
        if len(result.groups) > MOST_PAIRED_GROUPS:
            notes.append(f"'differences' compares only the {MOST_PAIRED_GROUPS} largest groups.")
    for name, column in _RANKED_BY.items():
        if len(tables.get(name, ())) > MOST_ROWS:
            tables[name] = tables[name].nlargest(MOST_ROWS, column).sort_index()
            notes.append(f"'{name}' has only the {MOST_ROWS:,} most probable rows.")
    labels = [result.presentation.label(item) for item in result.items]
    tables["items"] = pd.DataFrame({"item": result.items, "label": labels})
    return tables | ({"notes": pd.DataFrame({"note": notes})} if notes else {})


def _links(result: AnyResult) -> pd.DataFrame:
    if isinstance(result, TargetResult):
        table = result.strongest(MOST_ROWS, self_loops=True).drop(columns=["score", "p_dag"])
        return table.drop(columns="group").rename(columns={"p_link": "probability"})
    if isinstance(result, GroupedResult):
        tables = {name: links(group) for name, group in result.groups.items()}
        return pd.concat(tables, names=["group"]).reset_index("group").reset_index(drop=True)
    return links(result)


def graphml(result: AnyResult) -> bytes:
    """The links at or above the presentation's threshold, as a directed multigraph.

    Nodes have label, x and y. Edges have the columns of `links`; a same-time link is one edge,
    and `directed` says whether its direction means anything. With groups each edge also has its
    `group`, and the hypernetwork's arrows have the kind "hypernetwork". A network solved by target
    has no positions.
    """
    import networkx

    graph = networkx.MultiDiGraph(mode=result.problem.settings.mode, converged=result.converged)
    for item in dict.fromkeys((*result.items, *result.observations.covariates)):
        graph.add_node(_xml_name(item), label=_NOT_XML.sub(" ", result.presentation.label(item)))
    if not isinstance(result, TargetResult):
        for item, (x, y) in layout(result).items():
            graph.add_node(_xml_name(item), x=x, y=y)
    tables = [_links(result)]
    if isinstance(result, GroupedResult) and result.coupled and result.steps:
        tables.append(result.hypernetwork.drop(columns="mc_error").assign(kind="hypernetwork"))
        for name, strength in result.coupling[["group", "mean"]].itertuples(index=False):
            graph.graph[f"coupling of {_xml_name(name)}"] = strength
    least = result.presentation.threshold
    shown = (table[table["probability"] >= least].to_dict("records") for table in tables)
    for number, row in enumerate(chain.from_iterable(shown)):
        link = {
            key: _xml_name(cell) if type(cell) is str else cell
            for key, cell in row.items()
            if type(cell) is not float or math.isfinite(cell)
        }
        graph.add_edges_from([(link.pop("from"), link.pop("to"), f"e{number}", link)])
    content = io.BytesIO()
    networkx.write_graphml_xml(graph, content)
    return content.getvalue()


def _xml_name(name: str) -> str:
    return _NOT_XML.sub(lambda found: repr(found[0])[1:-1], name)


def traces_netcdf(result: AnyResult) -> bytes:
    """The log posterior and the number of edges after the warm-up, by chain and draw.

    ArviZ takes it as `xarray.open_dataset(path)`. Groups add the dimension `group` and, if coupled,
    the variable `coupling`. Separate groups that stopped early are padded with NaN.
    """
    from scipy.io import netcdf_file

    if isinstance(result, TargetResult) and result.exact:
        raise InputError("This network was solved exactly, so there are no chains and no traces.")
    if not result.draws:
        raise InputError("The chains are still warming up, so there are no traces. Run longer.")
    if isinstance(result, GroupedResult):
        each = [_counted(group.traces) for group in result.groups.values()]
        variables = {name: _side_by_side([own[name] for own in each]) for name in each[0]}
        if result.coupled:
            variables["coupling"] = _side_by_side([*_counted(result.coupling_traces).values()])
    else:
        variables = _counted(result.traces)
    sizes = dict(zip(("chain", "draw", "group"), variables["edges"].shape, strict=False))
    content = io.BytesIO()
    with netcdf_file(content, "w", version=2) as file:
        file.inference_library = "mixbn"
        for name, size in sizes.items():
            file.createDimension(name, size)
        for name in ("chain", "draw"):
            file.createVariable(name, "i", (name,))[:] = np.arange(sizes[name])
        if isinstance(result, GroupedResult):
            letters = np.array([name.encode() for name in result.groups])[:, None].view("S1")
            file.createDimension("letter", letters.shape[1])
            names = file.createVariable("group", "c", ("group", "letter"))
            names[:], names._Encoding = letters, "utf-8"
        for name, values in variables.items():
            file.createVariable(name, "d", tuple(sizes))[:] = values
        file.flush()
        return content.getvalue()


def _counted(traces: Traces) -> dict[str, Floats]:
    counted = traces.steps > traces.warm_up_steps
    return {name: values[:, counted] for name, values in traces.values.items()}


def _side_by_side(traces: list[Floats]) -> Floats:
    values = np.full((len(traces[0]), max(own.shape[1] for own in traces), len(traces)), np.nan)
    for at, own in enumerate(traces):
        values[:, : own.shape[1], at] = own
    return values
