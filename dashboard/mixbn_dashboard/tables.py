"""A result's tables as escaped markup, for the page and the report."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import mixbn
from mixbn_dashboard.markup import Safe, fill, notes, table

Row = Mapping[Any, Any]
MOST_ROWS = 300
LEAST_PROBABILITY_LISTED = 0.25
LINK_HEADERS = ("Link", "When")
ABOUT_WEIGHTS = (
    "Blue: more goes with more. Red: more goes with less. Each weight is multiplied by the "
    "probability of its link, so a doubtful link looks faint."
)
ABOUT_CELLS = "A same-time link fills both of its cells. Any self-loops lie on the lagged diagonal."
ABOUT_LINKS = (
    "A weight is the change in one item, in standard deviations, that goes with one standard "
    "deviation more of the other, if the link exists. A dash marks an unknown direction."
)
ABOUT_EVIDENCE = (
    "Present and absent mean that the data changed the odds of a link at least tenfold. An "
    "undecided link may or may not exist, even a probable one that was expected beforehand."
)
ABOUT_STRENGTHS = (
    "The sum of an item's absolute weights, with its 95% interval. Where intervals overlap, the "
    "order of two items is in doubt. A strong item need not be a good target for treatment."
)
_ABOUT_LOOPS = (
    "A reinforcing loop feeds a change back to its start, and a dampening one works against it."
)
_STEP = '<tr class="{}"><td class="number" width="70">{}</td><td>{}</td></tr>'


def percent(share: float) -> str:
    if math.isnan(share):
        return "–"
    return ">99%" if share > 0.99 else "<1%" if share < 0.01 else f"{share:.0%}"


def signed(number: float) -> str:
    if math.isnan(number):
        return "–"
    return f"{number:+.2f}".replace("-", "−") if round(number, 2) else "0.00"


def interval(low: float, high: float) -> str:
    return "–" if math.isnan(low) else f"{signed(low)} to {signed(high)}"


def badge(word: object) -> Safe:
    return Safe(fill('<span class="badge {0}">{0}</span>', word) if isinstance(word, str) else "–")


def chance(probability: float, is_trusted: bool) -> Safe:
    mark = '<span class="badge fragile" title="This may still change.">?</span> ' * (not is_trusted)
    return Safe(mark + fill("{}", percent(probability)))


def trusted(result: mixbn.Result, rows: pd.DataFrame) -> NDArray[np.bool_]:
    """For each link, whether the scores of its arrows are within the tolerance already."""
    if result.trusted.all():
        return np.ones(len(rows), np.bool_)
    nodes, items = len(result.items), pd.Index(result.items)
    doubted = np.zeros((nodes, 2 * nodes), np.bool_)
    doubted[result.problem.cells] = ~result.trusted
    doubted[:, :nodes] |= doubted[:, :nodes].T.copy()
    sources, targets = (items.get_indexer(pd.Index(rows[end])) for end in ("from", "to"))
    return np.asarray(~doubted[targets, sources + nodes * rows["lag"].to_numpy()])


def every_link(result: mixbn.Result) -> pd.DataFrame:
    """`mixbn.links`, and whether each is `trusted`."""
    rows = mixbn.links(result)
    return rows.assign(trusted=trusted(result, rows))


def link_name(result: mixbn.AnyResult, link: Row) -> tuple[str, str]:
    """Its two ends, and when it acts."""
    source, target = (result.presentation.label(link[end]) for end in ("from", "to"))
    is_arrow = link["lag"] or link.get("directed") or link["from"] in result.observations.covariates
    sign = "→" if is_arrow else "—"
    when = "next\N{NO-BREAK SPACE}prompt" if link["lag"] else "same\N{NO-BREAK SPACE}time"
    return f"{source} {sign} {'itself' if source == target else target}", when


def link_in_words(result: mixbn.Result, link: Row) -> str:
    source, target = (result.presentation.label(link[end]) for end in ("from", "to"))
    claim = f"{source} goes with {target} at the same moment"
    if link["lag"]:
        claim = f"{source} predicts {'itself' if source == target else target} at the next prompt"
    return f"{claim}: {percent(link['probability'])} probable, weight {signed(link['weight'])}."


def listing(
    headers: Sequence[str],
    rows: pd.DataFrame,
    cells: Callable[[Row], Iterable[object]],
    instead: str,
    most: int = MOST_ROWS,
) -> str:
    """A table of the first rows, or `instead` if there are none."""
    if rows.empty:
        return notes([instead], "lead")
    cut = [f"The first {most} of {len(rows):,} are listed."] * (len(rows) > most)
    lines = (list(cells(row)) for row in rows.head(most).to_dict("records"))
    return table(headers, lines) + notes(cut)


def links(result: mixbn.Result, rows: pd.DataFrame, most: int = MOST_ROWS) -> str:
    def cells(link: Row) -> Iterable[object]:
        yield from (*link_name(result, link), badge(link["evidence"]))
        yield chance(link["probability"], link["trusted"])
        yield from (signed(link["weight"]), interval(link["weight_low"], link["weight_high"]))

    headers = *LINK_HEADERS, "Evidence", "#Probability", "#Weight", "#95% interval"
    return listing(headers, rows, cells, "There is no such link.", most)


def likely_links(result: mixbn.Result) -> pd.DataFrame:
    every = every_link(result)
    return every[every["probability"] >= LEAST_PROBABILITY_LISTED]


def evidence_counts(result: mixbn.Result) -> str:
    counts = mixbn.links(result)["evidence"].value_counts()
    words = "present", "undecided", "absent"
    return " · ".join(f"<b>{counts.get(word, 0):,}</b> {badge(word)}" for word in words)


def loops(result: mixbn.Result, most: int = 30) -> str:
    def cells(loop: Row) -> Iterable[object]:
        return loop["loop"], percent(loop["probability"]), loop["sign"]

    none = "No loop through two to four items has a probability of 10% or more."
    if not mixbn.MODES[result.settings.mode].lagged:
        none = "A static network has no loops. Fit a dynamic or mixed one to look for them."
    found = mixbn.loops(result)
    about = notes([_ABOUT_LOOPS] if len(found) else [])
    return about + listing(("Loop", "#Probability", "Kind"), found, cells, none, most)


def sentences(result: mixbn.Result) -> str:
    """The names are in bold, as a long one is hard to tell from the words around it."""
    marked = {item: f"\2{result.presentation.label(item)}\3" for item in result.items}
    found = mixbn.sentences(result.presented(labels=marked))
    items = "".join(fill("<li>{}</li>", sentence) for sentence in found)
    return f'<ul class="findings">{items.translate({2: "<b>", 3: "</b>"})}</ul>'


def comparison(result: mixbn.AnyResult, compared: pd.DataFrame, names: Sequence[str]) -> str:
    def cells(link: Row) -> Iterable[object]:
        yield from link_name(result, link)
        for side in ("one", "other"):
            share = fill("{} ", percent(link[f"probability_{side}"]))
            evidence = link[f"evidence_{side}"]
            yield Safe(share + badge(evidence)) if isinstance(evidence, str) else "not in it"
            yield signed(link[f"weight_{side}"])

    likely = compared.filter(like="probability_").max(axis=1) >= LEAST_PROBABILITY_LISTED
    headers = *LINK_HEADERS, f"#{names[0]}", "#Weight", f"#{names[1]}", "#Weight"
    return listing(headers, compared[likely], cells, "Neither run has a likely link.")


def ledger(observations: mixbn.Observations | mixbn.Cleaned | mixbn.Transitions) -> str:
    steps = "".join(
        fill(_STEP, "", f"{-step.lost:+,}".replace("-", "−"), step.label)
        if step.lost
        else fill(_STEP, "total", f"{step.left:,}", step.label)
        for step in observations.ledger
    )
    return f"<table>{steps}</table>"
