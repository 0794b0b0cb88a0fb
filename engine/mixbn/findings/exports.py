"""A result in the formats of other programs."""

import io
import re

import numpy as np
import pandas as pd

from mixbn.errors import InputError
from mixbn.findings.arrangement import layout
from mixbn.findings.links import links
from mixbn.run.result import Result

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def edges_xlsx(result: Result) -> bytes:
    """A workbook with the sheets edges (as edges.csv), links, and items (with their labels)."""
    labels = [result.presentation.label(item) for item in result.items]
    items = pd.DataFrame({"item": result.items, "label": labels})
    content = io.BytesIO()
    with pd.ExcelWriter(
        content, "xlsxwriter", engine_kwargs={"options": {"in_memory": True}}
    ) as book:
        for name, table in {"edges": result.edges, "links": links(result), "items": items}.items():
            sheet = book.book.add_worksheet(name)
            # Left to itself, the writer takes =1+1 and {=1+1} for formulas, and makes hyperlinks.
            sheet.add_write_handler(
                str, lambda sheet, *cell: sheet.write_string(*cell) if cell[2] else None
            )
            table.to_excel(book, sheet_name=name, index=False, freeze_panes=(1, 0))
            sheet.set_column(0, len(table.columns) - 1, 14)
    return content.getvalue()


def graphml(result: Result) -> bytes:
    """The links at or above the presentation's threshold, as a directed multigraph.

    Nodes have label, x and y. Edges have the columns of `links`; a same-time link is one edge,
    and `directed` says whether its direction means anything.
    """
    import networkx

    graph = networkx.MultiDiGraph(mode=result.problem.settings.mode, converged=result.converged)
    names = {item: _NOT_XML.sub(lambda found: repr(found[0])[1:-1], item) for item in result.items}
    for item, (x, y) in layout(result).items():
        label = _NOT_XML.sub(" ", result.presentation.label(item))
        graph.add_node(names[item], label=label, x=x, y=y)
    table = links(result)
    shown = table[table["probability"] >= result.presentation.threshold].dropna()
    for number, link in enumerate(shown.to_dict("records")):
        ends = names[link.pop("from")], names[link.pop("to")]
        graph.add_edges_from([(*ends, f"e{number}", link)])
    content = io.BytesIO()
    networkx.write_graphml_xml(graph, content)
    return content.getvalue()


def traces_netcdf(result: Result) -> bytes:
    """The log posterior and the number of edges after the warm-up, by chain and draw.

    ArviZ takes it as `xarray.open_dataset(path)`.
    """
    from scipy.io import netcdf_file

    if not result.draws:
        raise InputError("The chains are still warming up, so there are no traces. Run longer.")
    traces = result.traces
    counted = traces.steps > traces.warm_up_steps
    content = io.BytesIO()
    with netcdf_file(content, "w", version=2) as file:
        file.inference_library = "mixbn"
        for name, size in {"chain": len(result.chains), "draw": int(counted.sum())}.items():
            file.createDimension(name, size)
            file.createVariable(name, "i", (name,))[:] = np.arange(size)
        for name, values in traces.values.items():
            file.createVariable(name, "d", ("chain", "draw"))[:] = values[:, counted]
        file.flush()
        return content.getvalue()
