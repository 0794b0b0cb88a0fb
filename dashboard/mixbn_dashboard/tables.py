"""A result's tables as escaped markup, for the page and the report."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import mixbn
from mixbn_dashboard.kinds import WholeResult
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
    "A present link is at least 85% probable, and more where that is needed to keep false links "
    "few. Absent means that the data cut its odds at least tenfold. An undecided link may or may "
    "not exist."
)
ABOUT_BASELINES = (
    "These were taken out before the network was fitted, so that they do not pass for links."
)
_OF_ALL_GROUPS = " They are those of all groups together."
_NONE_COMPLETE = "No observation is complete, so the fit rests on the answers that each row has."
_PATTERNS_AT_FIRST = 3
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


def probability(share: float, evidence: object) -> str:
    """Rounding must not lift an undecided link to the cut-off, or past it."""
    is_near = evidence == "undecided" and mixbn.LEAST_PRESENT - 0.01 < share <= 0.99
    return percent(math.floor(round(100 * share, 6)) / 100 if is_near else share)


def signed(number: float) -> str:
    if math.isnan(number):
        return "–"
    return f"{number:+.2f}".replace("-", "−") if round(number, 2) else "0.00"


def interval(low: float, high: float) -> str:
    return "–" if math.isnan(low) else f"{signed(low)} to {signed(high)}"


def badge(word: object) -> Safe:
    return Safe(fill('<span class="badge {0}">{0}</span>', word) if isinstance(word, str) else "–")


def graded(result: mixbn.AnyResult, link: Row, share: float) -> Safe:
    """Its evidence, and why it is undecided if its probability does not show that."""
    reason = ""
    if link["evidence"] == "undecided" and share >= mixbn.LEAST_PRESENT:
        reason = "under this network's cut-off"
    elif link["evidence"] == "undecided" and link["from"] in result.observations.inseparable:
        reason = "cannot be separated from the baseline"
    why = fill(' <span class="note">{}</span>', reason) if reason else ""
    return Safe(badge(link["evidence"]) + why)


def chance(share: float, is_trusted: bool, evidence: object = None) -> Safe:
    mark = '<span class="badge fragile" title="This may still change.">?</span> ' * (not is_trusted)
    return Safe(mark + fill("{}", probability(share, evidence)))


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
    share = probability(link["probability"], link["evidence"])
    return f"{claim}: {share} probable, weight {signed(link['weight'])}."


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
        yield from (*link_name(result, link), graded(result, link, link["probability"]))
        yield chance(link["probability"], link["trusted"], link["evidence"])
        yield from (signed(link["weight"]), interval(link["weight_low"], link["weight_high"]))

    headers = *LINK_HEADERS, "Evidence", "#Probability", "#Weight", "#95% interval"
    # The engine's order is by whole percents, and the cut-off can lie within one.
    rows = rows.sort_values("evidence", key=lambda words: words != "present", kind="stable")
    return _cut_off(rows) + listing(headers, rows, cells, "There is no such link.", most)


def _cut_off(listed: pd.DataFrame) -> str:
    missed = listed.loc[listed["evidence"] == "undecided", "probability"].max()
    if not missed >= mixbn.LEAST_PRESENT:
        return ""
    text = (
        f"In this network the cut-off lies above {probability(missed, 'undecided')}: with the "
        "next links down, too many of those called present would be expected to be false."
    )
    return notes([text])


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
    found = mixbn.sentences(result.presented(labels=_marked_names(result)))
    return f'<ul class="findings">{"".join(f"<li>{_bold(text)}</li>" for text in found)}</ul>'


def baselines_of(result: WholeResult) -> mixbn.Baselines:
    """In the form that `patterns` takes. It is slow on large data."""
    return mixbn.baselines(result.presented(labels=_marked_names(result)))


def patterns(
    result: WholeResult, found: mixbn.Baselines, plot: Callable[[mixbn.Pattern], str], fold: bool
) -> str:
    """Each one in words above its plot, and then the notes. Empty if there is nothing to say."""
    tiles = [
        f"<figure><p>{_bold(pattern.sentence)}</p>{plot(pattern)}</figure>"
        for pattern in found.patterns
    ]
    if not tiles:
        return notes(found.notes)
    count = _PATTERNS_AT_FIRST if fold else len(tiles)
    first, rest = (
        f'<div class="patterns">{"".join(own)}</div>' for own in (tiles[:count], tiles[count:])
    )
    more = f"<details><summary>{len(tiles) - count} more</summary>{rest}</details>"
    about = ABOUT_BASELINES + _OF_ALL_GROUPS * bool(result.data.groups)
    return notes([about]) + first + more * (len(tiles) > count) + notes(found.notes)


def _marked_names(result: WholeResult) -> dict[str, str]:
    """For `_bold`, as a long name is hard to tell from the words around it."""
    return {item: f"\2{result.presentation.label(item)}\3" for item in result.items}


def _bold(sentence: str) -> str:
    return fill("{}", sentence).translate({2: "<b>", 3: "</b>"})


def comparison(result: mixbn.AnyResult, compared: pd.DataFrame, names: Sequence[str]) -> str:
    def cells(link: Row) -> Iterable[object]:
        yield from link_name(result, link)
        for side in ("one", "other"):
            evidence = link[f"evidence_{side}"]
            share = fill("{} ", probability(link[f"probability_{side}"], evidence))
            yield Safe(share + badge(evidence)) if isinstance(evidence, str) else "not in it"
            yield signed(link[f"weight_{side}"])

    likely = compared.filter(like="probability_").max(axis=1) >= LEAST_PROBABILITY_LISTED
    headers = *LINK_HEADERS, f"#{names[0]}", "#Weight", f"#{names[1]}", "#Weight"
    return listing(headers, compared[likely], cells, "Neither run has a likely link.")


def ledger(observations: mixbn.Observations | mixbn.Cleaned | mixbn.Transitions) -> str:
    steps = "".join(
        fill(_STEP, "", f"{-step.lost:+,}".replace("-", "−"), step.label)
        if step.lost
        else fill(_STEP, "total" * bool(step.left), f"{step.left:,}", step.label)
        for step in observations.ledger
    )
    tallies = "".join(
        fill(_STEP, "", f"{count:,}", label) for label, count in observations.tallies.items()
    )
    none_complete = notes([_NONE_COMPLETE] * (not observations.count))
    return f"<table>{steps}{tallies}</table>{none_complete}"
