"""The files that a result can be exported to."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

import mixbn
from mixbn_dashboard.figures.scene import Scene

REPORT, TRACES = "report.html", "traces.nc"


class Figure(NamedTuple):
    """Calling it draws it. A figure of several pages is one of these for each."""

    topic: str
    draw: Callable[..., Scene]
    subject: str = ""
    words: str = ""
    """For its title, if its topic and subject will not do."""
    page: int = 0

    def __call__(self) -> Scene:
        return self.draw()

    @property
    def stem(self) -> str:
        return "-".join(filter(None, (self.topic, self.subject)))

    @property
    def name(self) -> str:
        return f"{self.stem}-{self.page}" if self.page else self.stem

    @property
    def title(self) -> str:
        words = (self.words or self.stem.replace("-", " ")).capitalize()
        return f"{words} ({self.page})" if self.page else words


class Export(NamedTuple):
    label: str
    about: str
    make: Callable[[Any], bytes]
    suits: Callable[[Any], bool] = lambda result: True


def csv(table: Callable[[Any], pd.DataFrame]) -> Callable[[Any], bytes]:
    return lambda result: mixbn.table_csv(table(result)).encode()


ANALYSIS = {
    f"analysis{mixbn.SUFFIX}": Export(
        "Save analysis",
        "The answers, settings, names, layout and chains. Upload it to go on where you left off. "
        "It holds the data, so keep it as safely as those.",
        lambda result: result.to_bytes(),
    ),
}
NETWORKS = {
    "networks.csv": Export(
        "Networks",
        "Every possible link of the temporal, contemporaneous and between-person networks, with "
        "its probability and averaged weight, as CSV.",
        csv(mixbn.networks),
    ),
}
FITTED_GRAPH = {
    "edges.csv": Export(
        "Edge table",
        "Every possible edge of the fitted graph, with its score and weight, as CSV.",
        lambda result: result.edges_csv().encode(),
    ),
    "edges.xlsx": Export(
        "Excel workbook",
        "The edges and the other tables, a sheet each, and the items' names.",
        mixbn.edges_xlsx,
    ),
    "network.graphml": Export(
        "GraphML",
        "The drawn network and its layout, for Gephi, Cytoscape, igraph or NetworkX.",
        mixbn.graphml,
    ),
    TRACES: Export(
        "Traces",
        "The chains' traces as netCDF. Open it with xarray.open_dataset and hand it to ArviZ.",
        mixbn.traces_netcdf,
    ),
}
