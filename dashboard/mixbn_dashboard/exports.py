"""The files that a result can be kept in."""

from collections.abc import Callable
from typing import NamedTuple

import mixbn

REPORT = "report.html"


class Export(NamedTuple):
    label: str
    about: str
    make: Callable[[mixbn.Result], bytes]


FILES = {
    f"analysis{mixbn.SUFFIX}": Export(
        "Save analysis",
        "The answers, settings, names, layout and chains. Upload it to go on where you left off. "
        "It holds the data, so keep it as safely as those.",
        lambda result: result.to_bytes(),
    ),
    "edges.csv": Export(
        "Edge table",
        "Every possible edge, with its probability and weight, as CSV.",
        lambda result: result.edges_csv().encode(),
    ),
    "edges.xlsx": Export(
        "Excel workbook",
        "The same table, with a sheet of links and one of the items' names.",
        lambda result: mixbn.edges_xlsx(result),
    ),
    "network.graphml": Export(
        "GraphML",
        "The drawn network and its layout, for Gephi, Cytoscape, igraph or NetworkX.",
        lambda result: mixbn.graphml(result),
    ),
    "traces.nc": Export(
        "Traces",
        "The chains' traces as netCDF. Open it with xarray.open_dataset and hand it to ArviZ.",
        lambda result: mixbn.traces_netcdf(result),
    ),
}
