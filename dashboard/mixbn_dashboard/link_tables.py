"""One result's links, loops and measures as escaped markup, for the page and the report."""

from collections.abc import Iterable, Iterator

import pandas as pd

import mixbn
from mixbn_dashboard import networks, tables
from mixbn_dashboard.markup import Safe, fill, notes, table

ABOUT_LINKS = (
    "A weight holds if the link exists. For a temporal link or a covariate, it is the change in "
    "standard deviations that follows one standard deviation more; otherwise it is a partial "
    "correlation. A dash marks an unknown direction. The Bayes factor says how many times the "
    "data raised the link's odds."
)
ABOUT_CONNECTIVITY = (
    "The sum of the absolute weights of the present links, without self-loops. The top of its "
    "interval also counts the undecided ones."
)
_ABOUT_LOOPS = (
    "Temporal links that lead back to their start. A reinforcing loop feeds a change, and a "
    "dampening one works against it."
)
_EXPLAINED = {
    "temporal": "the share of an item's variance that the previous prompt predicts",
    "contemporaneous": "the share{} that the other items explain at the same moment",
    "between": "the share of the variance in people's averages that the other averages explain",
}
_BETWEEN_SENTENCES = 2


def links(result: mixbn.Result, rows: pd.DataFrame, most: int = tables.MOST_ROWS) -> str:
    def cells(link: tables.Row) -> Iterable[object]:
        yield from (*tables.link_name(result, link), tables.graded(result, link))
        yield tables.chance(link["probability"], link["trusted"], link["evidence"])
        yield from (tables.bayes_factor(link["bayes_factor"]), tables.signed(link["weight"]))
        yield tables.interval(link["weight_low"], link["weight_high"])

    kind = "When" if (rows["network"] == networks.FITTED).any() else "Network"
    headers = "Link", kind, "Evidence", "#Probability", "#Bayes factor", "#Weight", "#95% interval"
    # The engine's order is by whole percents, and the cut-off can lie within one.
    rows = rows.sort_values("evidence", key=lambda words: words != "present", kind="stable")
    listed = tables.listing(headers, rows, cells, "There is no such link.", most)
    return notes(_cut_offs(rows)) + listed


def _cut_offs(listed: pd.DataFrame) -> Iterator[str]:
    missed = listed[(listed["evidence"] == "undecided") & ~(listed["p_sign"] < mixbn.CLEAR_SIGN)]
    for network, share in missed.groupby("network")["probability"].max().items():
        if share >= mixbn.LEAST_PRESENT:
            yield (
                f"{networks.TITLES[str(network)]}: the cut-off lies above "
                f"{tables.probability(share, 'undecided')}. With the next links down, too many of "
                "those called present would be expected to be false."
            )


def likely(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["probability"] >= tables.LEAST_PROBABILITY_LISTED]


def evidence_counts(rows: pd.DataFrame) -> str:
    counts, words = rows["evidence"].value_counts(), ("present", "undecided", "absent")
    return " · ".join(f"<b>{counts.get(word, 0):,}</b> {tables.badge(word)}" for word in words)


def sentences(result: mixbn.Result) -> str:
    marked = tables.with_marked_names(result)
    found = mixbn.sentences(marked) + mixbn.sentences(marked, _BETWEEN_SENTENCES, "between")
    # Both lists may begin with the same caution.
    listed = "".join(f"<li>{tables.bold_names(text)}</li>" for text in dict.fromkeys(found))
    return f'<ul class="findings">{listed}</ul>'


def loops(result: mixbn.Result, most: int = 30) -> str:
    def cells(loop: tables.Row) -> Iterable[object]:
        return loop["loop"], tables.percent(loop["probability"]), loop["sign"]

    none = "No loop through two to four items has a probability of 10% or more."
    if not mixbn.MODES[result.settings.mode].lagged:
        none = "A static network has no loops. Fit a dynamic or mixed one to look for them."
    found = mixbn.loops(result)
    about = notes([_ABOUT_LOOPS] if len(found) else [])
    return about + tables.listing(("Loop", "#Probability", "Kind"), found, cells, none, most)


def connectivity(result: mixbn.Result) -> str:
    rows = (
        (networks.TITLES[row["network"]], f"{row['estimate']:.2f}", _range(row))
        for row in mixbn.connectivity(result).to_dict("records")
    )
    return table(("Network", "#Connectivity", "#95% interval"), rows)


def predictability(result: mixbn.Result) -> str:
    """A row for each item, and a column for each network."""
    found = mixbn.predictability(result)
    own = list(found["network"].unique())
    cells: dict[str, dict[str, Safe]] = {}
    for row in found.to_dict("records"):
        text = fill('{} <span class="note">({})</span>', f"{row['estimate']:.2f}", _range(row))
        cells.setdefault(row["item"], {})[row["network"]] = tables.bar(row["estimate"], Safe(text))
    rows = (
        [result.presentation.label(item), *(shares.get(name, "–") for name in own)]
        for item, shares in cells.items()
    )
    return table(("Item", *(f"#{networks.TITLES[name]}" for name in own)), rows)


def about_predictability(names: Iterable[str]) -> str:
    names = list(names)
    rest = " of the rest" if "temporal" in names else " of an item's variance"
    meanings = (f"{networks.TITLES[name]}: {_EXPLAINED[name].format(rest)}." for name in names)
    return " ".join([*meanings, "In brackets, the 95% interval."])


def comparison(result: mixbn.AnyResult, compared: pd.DataFrame, names: Iterable[str]) -> str:
    def cells(link: tables.Row) -> Iterable[object]:
        yield from tables.link_name(result, link)
        for side in ("one", "other"):
            evidence = link[f"evidence_{side}"]
            share = fill("{} ", tables.probability(link[f"probability_{side}"], evidence))
            yield Safe(share + tables.badge(evidence)) if isinstance(evidence, str) else "not in it"
            yield tables.signed(link[f"weight_{side}"])

    shown = compared.filter(like="probability_").max(axis=1) >= tables.LEAST_PROBABILITY_LISTED
    headers = *tables.LINK_HEADERS, *(text for name in names for text in (f"#{name}", "#Weight"))
    return tables.listing(headers, compared[shown], cells, "Neither run has a likely link.")


def _range(row: tables.Row) -> str:
    return f"{row['low']:.2f} to {row['high']:.2f}"
