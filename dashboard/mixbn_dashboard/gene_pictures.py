"""The figures of a network solved by target. Each is small, whatever the number of targets."""

import numpy as np
import pandas as pd

import mixbn
from mixbn_dashboard import gene_tables, tables
from mixbn_dashboard.figures import charts
from mixbn_dashboard.figures.network import Drawing, Link
from mixbn_dashboard.figures.scene import Label, Scene, caption
from mixbn_dashboard.figures.tiles import moved
from mixbn_dashboard.look import EDGE_COLOURS, MUTED

MOST_IN_HEATMAP = 100
_MOST_NEIGHBOURS = 10
_LEAST_NEIGHBOUR = 0.05
_WIDTH, _ROW, _HEAD = 640, 46, 26
_KEY = "Blue: more goes with more. Red: with less. Thicker is stronger. Faint: undecided."


def has_heatmap(result: mixbn.TargetResult) -> bool:
    return len(result.items) <= MOST_IN_HEATMAP


def leading_gene(result: mixbn.TargetResult) -> str:
    strongest = result.strongest(1)
    return str(strongest["from"].iloc[0] if len(strongest) else result.items[0])


def neighbours(result: mixbn.TargetResult, gene: str) -> pd.DataFrame:
    return result.neighbourhood(gene, _MOST_NEIGHBOURS, _LEAST_NEIGHBOUR)


def neighbourhood(result: mixbn.TargetResult, gene: str) -> Scene:
    """Time runs from left to right, so a gene may stand in more than one column."""
    edges = neighbours(result, gene)
    into = edges["to"] == gene
    before, after = edges[into].to_dict("records"), edges[~into].to_dict("records")
    genes = [gene, *(edge["from"] for edge in before), *(edge["to"] for edge in after)]
    rows = max(len(before), len(after), 5)

    def column(x: float, count: int) -> list[tuple[float, float]]:
        return [(x, 0.5 + (at - (count - 1) / 2) / (rows - 1)) for at in range(count)]

    def link(at: int, edge: tables.Row) -> Link:
        ends = (at, 0) if at <= len(before) else (0, at)
        sure, tip = edge["evidence"] == "present", gene_tables.in_words(result, edge)
        weight, chance = np.nan_to_num(edge["weight"]), gene_tables.probability(edge)
        return Link(*ends, 0, 0.6 * weight, True, sure, tip, label=chance)

    places = np.array([(0.5, 0.5), *column(0, len(before)), *column(1, len(after))])
    links = [link(at, edge) for at, edge in enumerate([*before, *after], 1)]
    drawing = Drawing(
        [result.presentation.label(name) for name in genes],
        (_WIDTH, rows * _ROW),
        font=13,
        covariates=[at for at, name in enumerate(genes) if name in result.observations.covariates],
        keys=[gene_tables.key(result, name) for name in genes],
    )
    drawn = drawing.plain_scene("", places, links)
    parts = [
        part._replace(shapes=[moved(shape, 0, _HEAD) for shape in part.shapes])
        for part in drawn.groups()
    ]
    left = "Is predicted by" if before else "No likely predictor"
    if gene in result.items and not result.finished[result.items.index(gene)]:
        left = "Its predictors are not solved yet"
    right = "Predicts" if after else "No likely target"
    right += f" (the {_MOST_NEIGHBOURS} likeliest)" * (len(after) == _MOST_NEIGHBOURS)
    words = [
        Label(2, 10, left, 12, "start", MUTED, True),
        Label(_WIDTH - 2, 10, right, 12, "end", MUTED, True),
        caption(_WIDTH / 2, drawn.height + _HEAD + 16, _KEY, centred=True),
    ]
    return Scene("The neighbourhood", _WIDTH, drawn.height + _HEAD + 26, [*parts, *words])


def around_regulator(result: mixbn.TargetResult, rank: int) -> Scene:
    return neighbourhood(result, str(result.regulators["regulator"].iloc[rank]))


def regulators(result: mixbn.TargetResult, most: int = 30) -> Scene:
    top = result.regulators.head(most)
    panels = {
        "Expected targets, with the 95% interval": top[["expected", "low", "high"]].to_numpy()
    }
    return charts.intervals(
        "Regulators", list(map(result.presentation.label, top["regulator"])), panels
    )


def heatmap(result: mixbn.TargetResult) -> Scene:
    """Covariates, if any, are the last rows."""
    scores = pd.concat([result.matrix(lag=1), result.matrix(lag=0)])
    rows, columns = ([result.presentation.label(name) for name in own] for own in scores.axes)
    cells = scores.to_numpy(float)

    def tip(row: int, column: int) -> str:
        return f"{rows[row]} → {columns[column]}: {tables.percent(cells[row, column])}"

    shading = charts.Shading("Probability", 0, 1, lambda _: EDGE_COLOURS["Lagged"])
    return charts.heatmap("Edge scores", rows, cells, shading, tip, columns=columns, size=600)
