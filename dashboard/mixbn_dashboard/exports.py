"""The files that a result can be kept in."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import mixbn

REPORT = "report.html"


class Export(NamedTuple):
    label: str
    about: str
    make: Callable[[Any], bytes]
    suits: Callable[[mixbn.AnyResult], bool] = lambda result: True


def _has_groups(result: mixbn.AnyResult) -> bool:
    return isinstance(result, mixbn.GroupedResult)


def _is_coupled(result: mixbn.AnyResult) -> bool:
    return isinstance(result, mixbn.GroupedResult) and result.coupled


def _compares_averages(result: mixbn.AnyResult) -> bool:
    groups = result.groups.values() if isinstance(result, mixbn.GroupedResult) else ()
    return sum("between" in mixbn.network_names(own) for own in groups) > 1


def _differences(part: str, result: mixbn.GroupedResult) -> bytes:
    return mixbn.table_csv(mixbn.all_differences(result, part=part)).encode()


TABLES = {
    "networks.csv": Export(
        "Networks",
        "Every possible link of the temporal, contemporaneous and between-person networks, with "
        "its probability and averaged weight, as CSV.",
        lambda result: mixbn.table_csv(mixbn.networks(result)).encode(),
        lambda result: not isinstance(result, mixbn.TargetResult),
    ),
    "differences.csv": Export(
        "Differences",
        "Every link in every pair of groups, or of the eight largest, with the resampling check.",
        partial(_differences, "table"),
        _has_groups,
    ),
    "between_differences.csv": Export(
        "Differences between people",
        "The same for the between-person network.",
        partial(_differences, "between"),
        _compares_averages,
    ),
    "connectivity_differences.csv": Export(
        "Differences in connectivity",
        "The same for each network's sum of absolute weights.",
        partial(_differences, "connectivity"),
        _has_groups,
    ),
    "coupling.csv": Export(
        "Coupling",
        "Each group's β, with its 95% interval.",
        lambda result: mixbn.table_csv(result.coupling).encode(),
        _is_coupled,
    ),
    "hypernetwork.csv": Export(
        "Hypernetwork",
        "The probability of each of its arrows.",
        lambda result: mixbn.table_csv(result.hypernetwork).encode(),
        _is_coupled,
    ),
    "regulators.csv": Export(
        "Regulators",
        "Each one's expected number of targets, with its 95% interval.",
        lambda result: mixbn.table_csv(result.regulators).encode(),
        lambda result: isinstance(result, mixbn.TargetResult),
    ),
}
"""Those that only some kinds of result have."""
_FILES = {
    f"analysis{mixbn.SUFFIX}": Export(
        "Save analysis",
        "The answers, settings, names, layout and chains. Upload it to go on where you left off. "
        "It holds the data, so keep it as safely as those.",
        lambda result: result.to_bytes(),
    ),
    **TABLES,
    "edges.csv": Export(
        "Edge table",
        "Every possible edge of the fitted graph, with its score and weight, as CSV.",
        lambda result: result.edges_csv().encode(),
    ),
    "edges.xlsx": Export(
        "Excel workbook",
        "The edges and the other tables, a sheet each, and the items' names.",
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
        lambda result: not (isinstance(result, mixbn.TargetResult) and result.exact),
    ),
}


def files(result: mixbn.AnyResult) -> dict[str, Export]:
    return {name: file for name, file in _FILES.items() if file.suits(result)}
