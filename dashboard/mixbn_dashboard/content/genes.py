"""A network solved by target. Each table and figure is small, whatever the number of targets."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pandas as pd

import mixbn
from mixbn_dashboard.content import convergence, networks, tables
from mixbn_dashboard.content.exports import Export, Figure, csv
from mixbn_dashboard.figures import charts
from mixbn_dashboard.figures.network import Drawing, Link
from mixbn_dashboard.figures.scene import Label, Scene, caption, moved
from mixbn_dashboard.look import EDGE_COLOURS, MUTED
from mixbn_dashboard.markup import Html, fill, note, title_line
from mixbn_dashboard.privacy import Names

ABOUT_EDGES = (
    "An edge says that one gene predicts another at the next time point, which need not mean that "
    "it regulates it. A weight is in standard deviations, if the edge exists."
)
ABOUT_REGULATORS = (
    "The expected number of targets is the sum of a regulator's edge probabilities, so many "
    "doubtful edges add up too. Where intervals overlap, the order is in doubt."
)
UNFINISHED = "The run is not finished: edges into some genes are missing, or may still change."
TABLES = {
    "regulators.csv": Export(
        "Regulators",
        "Each one's expected number of targets, with its 95% interval.",
        csv(lambda result: result.regulators),
    ),
}
_METHODS = {
    True: "[exact](exact): every set of parents is weighed, so there are no chains to watch",
    False: "each has chains of its own; the traces are summed over the finished ones",
}
_BAR = '<div class="job"><progress value="{:.3f}" aria-label="Targets done"></progress></div>'
_MOST_IN_HEATMAP = 100
_NEIGHBOURHOODS = 2
_MOST_NEIGHBOURS = 10
_LEAST_NEIGHBOUR = 0.05
_WIDTH, _ROW, _HEAD = 640, 46, 26
_KEY = "Blue: more goes with more. Red: with less. Thicker is stronger. Faint: undecided."


def counts(result: mixbn.TargetResult) -> dict[str, int]:
    regulators, covariates = len(result.observations.regulators), result.observations.covariates
    return {"target": len(result.items), "regulator": regulators, "covariate": len(covariates)}


def has_scores(result: mixbn.TargetResult) -> bool:
    return bool(result.finished.any())


def edge_scores(result: mixbn.TargetResult) -> pd.DataFrame:
    return result.edges[["from", "to", "lag", "score"]].fillna({"score": 0})


def effort(result: mixbn.TargetResult) -> list[str]:
    method = "[exact](exact)" if result.exact else convergence.steps(result)
    return [f"{len(result.items):,} targets", method]


def progress(result: mixbn.TargetResult, with_edges: bool) -> Html:
    total, share = len(result.items), result.share_done
    done = f"{round(share * total):,} of {total:,} targets are done"
    markup = title_line(done, _METHODS[result.exact]) + fill(_BAR, share)
    if with_edges and has_scores(result):
        markup += note(f"The strongest edges{' so far' * (share < 1)}:")
        markup += edges(result, result.strongest(10), live=False)
    return markup


def figures(result: mixbn.TargetResult, names: Names) -> Iterator[Figure]:
    def around(rank: int) -> Scene:
        return neighbourhood(result, str(result.regulators["regulator"].iloc[rank]))

    yield Figure("regulators", partial(regulator_intervals, result))
    for rank in range(min(_NEIGHBOURHOODS, len(result.observations.regulators))):
        yield Figure("neighbourhood", partial(around, rank), page=rank + 1)
    if has_heatmap(result):
        yield Figure("heatmap", partial(heatmap, result))
    yield from convergence.figures(result)


def every_gene(result: mixbn.TargetResult) -> tuple[str, ...]:
    return (*result.items, *result.observations.covariates)


def key(result: mixbn.TargetResult, gene: str) -> str:
    """What a click on it sends."""
    return f"gene {every_gene(result).index(gene)}"


def button(result: mixbn.TargetResult, gene: str, live: bool = True) -> str:
    label = result.presentation.label(gene)
    template = '<button class="gene" data-key="{}">{}</button>'
    return fill(template, key(result, gene), label) if live else label


def edges(
    result: mixbn.TargetResult, rows: pd.DataFrame, live: bool = True, brief: bool = False
) -> Html:
    """In a `live` table the genes can be clicked."""

    def cells(edge: tables.Row) -> Iterable[object]:
        yield from (button(result, edge[end], live) for end in ("from", "to"))
        yield from (tables.probability(edge), tables.signed(edge["weight"]))
        if not brief:
            yield tables.weight_interval(edge)
            yield tables.graded(result, edge)
            yield "next time" if edge["lag"] else "same time"

    headers = "From", "To", "#Probability", "#Weight", "#95% interval", "Evidence", "When"
    rows = rows.rename(columns={"score": "probability"})
    return tables.listing(headers[: 4 if brief else None], rows, cells, "There is no such edge.")


def regulator_table(result: mixbn.TargetResult, live: bool = True, most: int = 100) -> Html:
    def cells(row: tables.Row) -> Iterable[object]:
        yield from (button(result, row["regulator"], live), f"{row['expected']:,.1f}")
        yield from (f"{row['low']:,} to {row['high']:,}", f"{row['probable']:,}")

    headers = "Regulator", "#Expected", "#95% interval", "#Above 50%"
    return tables.listing(headers, result.regulators, cells, "There is no regulator.", most)


def has_heatmap(result: mixbn.TargetResult) -> bool:
    return len(result.items) <= _MOST_IN_HEATMAP


def leading_gene(result: mixbn.TargetResult) -> str:
    strongest = result.strongest(1)
    return str(strongest["from"].iloc[0] if len(strongest) else result.items[0])


def neighbours(result: mixbn.TargetResult, gene: str) -> pd.DataFrame:
    return result.neighbourhood(gene, _MOST_NEIGHBOURS, _LEAST_NEIGHBOUR)


def neighbourhood(result: mixbn.TargetResult, gene: str) -> Scene:
    """Time runs from left to right, so a gene may stand in more than one column."""
    near = neighbours(result, gene).rename(columns={"score": "probability"})
    into = near["to"] == gene
    before, after = near[into].to_dict("records"), near[~into].to_dict("records")
    genes = [gene, *(edge["from"] for edge in before), *(edge["to"] for edge in after)]
    rows = max(len(before), len(after), 5)

    def column(x: float, count: int) -> list[tuple[float, float]]:
        return [(x, 0.5 + (at - (count - 1) / 2) / (rows - 1)) for at in range(count)]

    def link(at: int, edge: tables.Row) -> Link:
        ends = (at, 0) if at <= len(before) else (0, at)
        source, target = tables.ends(result, edge)
        when = "at the next time point" if edge["lag"] else "at the same time"
        chance, weight = tables.probability(edge), tables.signed(edge["weight"])
        tip = f"{source} predicts {target} {when}: {chance} probable, weight {weight}."
        width, sure = 0.6 * np.nan_to_num(edge["weight"]), edge["evidence"] == "present"
        return Link(*ends, 0, width, True, sure, tip, label=chance)

    places = np.array([(0.5, 0.5), *column(0, len(before)), *column(1, len(after))])
    links = [link(at, edge) for at, edge in enumerate([*before, *after], 1)]
    drawing = Drawing(
        networks.labels(result, genes),
        (_WIDTH, rows * _ROW),
        font=13,
        covariates=[at for at, name in enumerate(genes) if name in result.observations.covariates],
        keys=[key(result, name) for name in genes],
    )
    drawn = drawing.plain_scene("", places, links)
    parts = [moved(part, 0, _HEAD) for part in drawn.parts]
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


def regulator_intervals(result: mixbn.TargetResult) -> Scene:
    top = result.regulators.head(30)
    values = top[["expected", "low", "high"]].to_numpy()
    panels = {"Expected targets, with the 95% interval": values}
    return charts.intervals("Regulators", networks.labels(result, top["regulator"]), panels)


def heatmap(result: mixbn.TargetResult) -> Scene:
    """Covariates, if any, are the last rows."""
    scores = pd.concat([result.matrix(lag=1), result.matrix(lag=0)])
    rows, columns = (networks.labels(result, own) for own in scores.axes)
    cells = scores.to_numpy(float)

    def tip(row: int, column: int) -> str:
        return f"{rows[row]} → {columns[column]}: {tables.percent(cells[row, column])}"

    shading = charts.Shading.of_probability(EDGE_COLOURS["Lagged"])
    return charts.heatmap("Edge scores", rows, cells, shading, tip, columns=columns, size=600)
