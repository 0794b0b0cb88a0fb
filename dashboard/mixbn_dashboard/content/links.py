"""One result's links: in words, listed, as heatmaps, one by one and against another run's."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

import mixbn
from mixbn_dashboard.arrays import Bools, Floats
from mixbn_dashboard.content import networks, tables
from mixbn_dashboard.content.exports import Figure
from mixbn_dashboard.content.networks import WholeResult
from mixbn_dashboard.figures import charts
from mixbn_dashboard.figures.scene import Scene
from mixbn_dashboard.look import NETWORK_COLOURS, shorten, sign_colour
from mixbn_dashboard.markup import Html, bold, bullets, joined, notes

ABOUT_LINKS = (
    "A weight holds if the link exists. For a temporal link or a covariate, it is the change in "
    "standard deviations that follows one standard deviation more; otherwise it is a partial "
    "correlation. A dash marks an unknown direction. The Bayes factor says how many times the "
    "data raised the link's odds."
)
ABOUT_WEIGHTS = (
    "Blue: more goes with more. Red: more goes with less. Each weight is multiplied by the "
    "probability of its link, so a doubtful link looks faint."
)
ABOUT_CELLS = (
    "A temporal link runs from its row to its column, and self-loops lie on the diagonal. The "
    "other links fill both of their cells."
)
ABOUT_EVIDENCE = (
    "A present link is at least 85% probable, and more where that is needed to keep false links "
    "few. Absent means that the data cut its odds at least tenfold. An undecided link may or may "
    "not exist."
)
MOST_ITEMS_ABREAST = 45
"""With more, the names in two heatmaps side by side are too small to read."""
_LEAST_PROBABILITY_LISTED = 0.25
_BETWEEN_SENTENCES = 2


def sentences(result: mixbn.Result) -> Html:
    marked = tables.with_marked_names(result)
    found = mixbn.sentences(marked) + mixbn.sentences(marked, _BETWEEN_SENTENCES, "between")
    # Both lists may begin with the same caution.
    return bullets(map(tables.bold_names, dict.fromkeys(found)))


def listing(result: mixbn.Result, rows: pd.DataFrame, most: int = tables.MOST_ROWS) -> Html:
    def cells(link: tables.Row) -> Iterable[object]:
        yield from (*tables.link_name(result, link), tables.graded(result, link))
        yield tables.doubted(tables.probability(link), link["trusted"])
        yield from (tables.bayes_factor(link["bayes_factor"]), tables.signed(link["weight"]))
        yield tables.weight_interval(link)

    kind = "When" if (rows["network"] == networks.FITTED).any() else "Network"
    headers = "Link", kind, "Evidence", "#Probability", "#Bayes factor", "#Weight", "#95% interval"
    # The engine's order is by whole percents, and the cut-off can lie within one.
    rows = tables.present_first(rows)
    none = "There is no such link."
    return notes(_cut_offs(rows)) + tables.listing(headers, rows, cells, none, most)


def _cut_offs(rows: pd.DataFrame) -> Iterator[str]:
    missed = rows[(rows["evidence"] == "undecided") & ~(rows["p_sign"] < mixbn.CLEAR_SIGN)]
    for network, share in missed.groupby("network")["probability"].max().items():
        if share >= mixbn.LEAST_PRESENT:
            shown = tables.probability({"probability": share, "evidence": "undecided"})
            yield (
                f"{networks.TITLES[str(network)]}: the cut-off lies above "
                f"{shown}. With the next links down, too many of "
                "those called present would be expected to be false."
            )


def likely(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["probability"] >= _LEAST_PROBABILITY_LISTED]


def evidence_counts(rows: pd.DataFrame) -> Html:
    counts, words = rows["evidence"].value_counts(), ("present", "undecided", "absent")
    return joined((bold(f"{counts.get(w, 0):,}") + " " + tables.badge(w) for w in words), " · ")


def listed(result: WholeResult, draw: Callable[..., Scene]) -> Iterator[Figure]:
    """Each network's heatmaps."""
    for measure, name in product(("probability", "weight"), networks.names(result)):
        words = f"{measure}, {networks.TITLES[name]}"
        yield Figure(measure, partial(draw, result, name, measure == "weight"), name, words)


def heatmap(
    result: mixbn.Result,
    network: str,
    weights: bool = False,
    cluster: bool = False,
    *,
    most: float = 0,
    title: str = "",
    size: float = 490,
) -> Scene:
    """A weight counts as 0 where its link is absent. `most` is the end of the weights' scale."""
    items = mixbn.clustered(result) if cluster else list(result.items)
    table = mixbn.links(result, network)
    table["shown"] = table["probability"] * (table["weight"].fillna(0) if weights else 1)
    in_words = partial(tables.link_in_words, result)
    cells, tip, marks = cells_of(result, items, table, "shown", in_words)
    shading = charts.Shading.of_probability(NETWORK_COLOURS[network])
    if weights:
        most = most or weight_scale(result, network)
        shading = charts.Shading("Averaged weight", -most, most, sign_colour)
    names = networks.labels(result, items)
    title, about = (title, "") if title else (networks.TITLES[network], networks.MEANINGS[network])
    return charts.heatmap(title, names, cells, shading, tip, doubtful=marks, size=size, about=about)


def weight_scale(result: mixbn.Result, network: str) -> float:
    table = mixbn.links(result, network)
    largest = (table["weight"] * table["probability"]).abs().max()
    return float(np.fmax(np.ceil(10 * largest) / 10, 0.3))


def cells_of(
    result: WholeResult,
    items: Sequence[str],
    links: pd.DataFrame,
    column: str,
    tip: Callable[[tables.Row], str],
) -> tuple[Floats, Callable[[int, int], str], Bools]:
    """[from, to] values, tips and doubts. A link of two items at lag 0 fills both its cells."""
    sources, targets = (pd.Index(items).get_indexer(pd.Index(links[end])) for end in ("from", "to"))
    both = ((links["lag"] == 0) & ~links["from"].isin(result.observations.covariates)).to_numpy()
    rows = np.full((len(items),) * 2, -1)
    rows[sources, targets] = np.arange(len(links))
    rows[targets[both], sources[both]] = np.flatnonzero(both)
    columns = {name: links[name].tolist() for name in links}

    def tip_at(*cell: int) -> str:
        return tip({name: values[rows[cell]] for name, values in columns.items()})

    # The appended value is the one that -1 picks, for a cell with no link.
    cells = np.append(links[column], np.nan)[rows]
    return cells, tip_at, np.append(~links["trusted"], False)[rows]


def edge_points(result: mixbn.Result, link: tables.Row) -> Scene:
    table = mixbn.edge_data(result, link["from"], link["to"], link["lag"], link["network"])
    xy = table[["x_adjusted", "y_adjusted"]].to_numpy()
    axes = [shorten([result.presentation.label(link[end])], 22)[0] for end in ("from", "to")]
    axes[0] += ", a prompt earlier" * link["lag"]
    axes = [name + ", on average" * (link["network"] == "between") for name in axes]
    ends = xy[:, 0] if len(xy) else np.array([-1.0, 1.0])  # The two may never be asked together.
    weight, reach = np.nan_to_num(link["weight"]), np.array([ends.min(), ends.max()])
    line = np.column_stack([reach, weight * reach])
    return charts.points("The data", axes, xy[charts.thinned(len(xy))], sign_colour(weight), line)


def comparison(result: mixbn.AnyResult, compared: pd.DataFrame, names: Iterable[str]) -> Html:
    def cells(link: tables.Row) -> Iterable[object]:
        yield from tables.link_name(result, link)
        for side in ("_one", "_other"):
            evidence, share = link[f"evidence{side}"], tables.probability(link, side)
            yield f"{share} " + tables.badge(evidence) if isinstance(evidence, str) else "not in it"
            yield tables.signed(link[f"weight{side}"])

    shown = compared.filter(like="probability_").max(axis=1) >= _LEAST_PROBABILITY_LISTED
    headers = *tables.LINK_HEADERS, *(text for name in names for text in (f"#{name}", "#Weight"))
    return tables.listing(headers, compared[shown], cells, "Neither run has a likely link.")


def agreement(compared: pd.DataFrame, names: Sequence[str]) -> Scene:
    """Each link's probability in two runs, from the table of `mixbn.compare`."""
    both = compared[["probability_one", "probability_other"]].dropna().round(2).drop_duplicates()
    diagonal = np.array([[0.0, 0.0], [1.0, 1.0]])
    return charts.points("Agreement", names, both.to_numpy(), sign_colour(1), diagonal)
