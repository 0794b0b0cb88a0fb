"""The tables of a network solved by target, as escaped markup."""

from collections.abc import Iterable

import pandas as pd

import mixbn
from mixbn_dashboard import tables
from mixbn_dashboard.markup import Safe, fill

ABOUT_EDGES = (
    "An edge says that one gene predicts another at the next time point, which need not mean that "
    "it regulates it. A weight is in standard deviations, if the edge exists."
)
ABOUT_REGULATORS = (
    "The expected number of targets is the sum of a regulator's edge probabilities, so many "
    "doubtful edges add up too. Where intervals overlap, the order is in doubt."
)


def genes(result: mixbn.TargetResult) -> tuple[str, ...]:
    return (*result.items, *result.observations.covariates)


def key(result: mixbn.TargetResult, gene: str) -> str:
    """What a click on it sends."""
    return f"gene {genes(result).index(gene)}"


def button(result: mixbn.TargetResult, gene: str, live: bool = True) -> str:
    label = result.presentation.label(gene)
    template = '<button class="gene" data-key="{}">{}</button>'
    return Safe(fill(template, key(result, gene), label)) if live else label


def probability(edge: tables.Row) -> str:
    return tables.probability(edge["score"], edge.get("evidence"))


def in_words(result: mixbn.TargetResult, edge: tables.Row) -> str:
    source, target = (result.presentation.label(edge[end]) for end in ("from", "to"))
    when = "at the next time point" if edge["lag"] else "at the same time"
    return (
        f"{source} predicts {'itself' if source == target else target} {when}: "
        f"{probability(edge)} probable, weight {tables.signed(edge['weight'])}."
    )


def edges(
    result: mixbn.TargetResult, rows: pd.DataFrame, live: bool = True, brief: bool = False
) -> str:
    """In a `live` table the genes can be clicked."""

    def cells(edge: tables.Row) -> Iterable[object]:
        yield from (button(result, edge[end], live) for end in ("from", "to"))
        yield from (probability(edge), tables.signed(edge["weight"]))
        if not brief:
            yield tables.interval(edge["weight_low"], edge["weight_high"])
            yield tables.graded(result, edge, "score")
            yield "next time" if edge["lag"] else "same time"

    headers = "From", "To", "#Probability", "#Weight", "#95% interval", "Evidence", "When"
    return tables.listing(headers[: 4 if brief else None], rows, cells, "There is no such edge.")


def regulators(result: mixbn.TargetResult, live: bool = True, most: int = 100) -> str:
    def cells(row: tables.Row) -> Iterable[object]:
        yield from (button(result, row["regulator"], live), f"{row['expected']:,.1f}")
        yield from (f"{row['low']:,} to {row['high']:,}", f"{row['probable']:,}")

    headers = "Regulator", "#Expected", "#95% interval", "#Above 50%"
    return tables.listing(headers, result.regulators, cells, "There is no regulator.", most)
