"""What the tables of the page and the report share, as escaped markup."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar, cast

import pandas as pd

import mixbn
from mixbn_dashboard import networks
from mixbn_dashboard.kinds import WholeResult
from mixbn_dashboard.markup import Safe, fill, notes, table

Row = Mapping[Any, Any]
_Whole = TypeVar("_Whole", bound=WholeResult)
MOST_ROWS = 300
LEAST_PROBABILITY_LISTED = 0.25
LINK_HEADERS = ("Link", "Network")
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
ABOUT_BASELINES = (
    "These were taken out before the network was fitted, so that they do not pass for links."
)
_OF_ALL_GROUPS = " They are those of all groups together."
_NONE_COMPLETE = "No observation is complete, so the fit rests on the answers that each row has."
_UNCLEAR_SIGN = "its weight may have either sign"
_PATTERNS_AT_FIRST = 3
STRENGTHS = {"in": "Is predicted (in)", "out": "Predicts (out)", "same time": "Contemporaneous"}
ABOUT_STRENGTHS = (
    "The sum of an item's absolute weights, with its 95% interval. Where intervals overlap, the "
    "order of two items is in doubt. A strong item need not be a good target for treatment."
)
_MOST_BAYES_FACTOR = 100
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


def bayes_factor(factor: float) -> str:
    """The draws cannot tell one beyond a hundred from a larger one."""
    if math.isnan(factor):
        return "–"
    if not 1 / _MOST_BAYES_FACTOR <= factor <= _MOST_BAYES_FACTOR:
        return f">{_MOST_BAYES_FACTOR}" if factor > 1 else f"<1/{_MOST_BAYES_FACTOR}"
    size = max(factor, 1 / factor)
    return "1/" * (factor < 1) + f"{size:.{0 if size >= 10 else 1}f}"


def bar(share: float, text: str) -> Safe:
    """The text, over a bar that fills this share of its cell."""
    length = 0 if math.isnan(share) else round(100 * share)
    return Safe(fill('<div class="share" style="--share: {}%">{}</div>', length, text))


def badge(word: object) -> Safe:
    return Safe(fill('<span class="badge {0}">{0}</span>', word) if isinstance(word, str) else "–")


def graded(result: mixbn.AnyResult, link: Row, column: str = "probability") -> Safe:
    """Its evidence, and why it is undecided if its probability does not show that."""
    reason = ""
    if link["evidence"] == "undecided" and link[column] >= mixbn.LEAST_PRESENT:
        reason = _UNCLEAR_SIGN if _lacks_sign(link) else "under this network's cut-off"
    elif link["evidence"] == "undecided" and link["from"] in result.observations.inseparable:
        reason = "cannot be separated from the baseline"
    why = fill(' <span class="note">{}</span>', reason) if reason else ""
    return Safe(badge(link["evidence"]) + why)


def _lacks_sign(link: Row) -> bool:
    return bool(link.get("p_sign", 1) < mixbn.CLEAR_SIGN)


def doubted(text: str, is_trusted: bool) -> Safe:
    mark = '<span class="badge fragile" title="This may still change.">?</span> ' * (not is_trusted)
    return Safe(mark + fill("{}", text))


def chance(share: float, is_trusted: bool, evidence: object = None) -> Safe:
    return doubted(probability(share, evidence), is_trusted)


def link_name(result: mixbn.AnyResult, link: Row) -> tuple[str, str]:
    """Its two ends, and its network."""
    source, target = (result.presentation.label(link[end]) for end in ("from", "to"))
    is_arrow = link["lag"] or link.get("directed", link["from"] in result.observations.covariates)
    sign = "→" if is_arrow else "—"
    network = networks.of_link(link).replace(" ", "\N{NO-BREAK SPACE}")
    return f"{source} {sign} {'itself' if source == target else target}", network


def link_in_words(result: mixbn.Result, link: Row) -> str:
    source, target = (result.presentation.label(link[end]) for end in ("from", "to"))
    target = "itself" if link["from"] == link["to"] else target
    claim = {
        "temporal": f"{source} predicts {target} at the next prompt",
        "contemporaneous": f"{source} goes with {target} at the same moment",
        "between": f"People's average {source} goes with their average {target}",
        networks.FITTED: "The fitted graph has {} ({})".format(*link_name(result, link)),
    }[link["network"]]
    share = probability(link["probability"], link["evidence"])
    is_held_back = _lacks_sign(link) and link["probability"] >= mixbn.LEAST_PRESENT
    doubt = f" Undecided: {_UNCLEAR_SIGN}." if is_held_back else ""
    return f"{claim}: {share} probable, weight {signed(link['weight'])}.{doubt}"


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


def baselines_of(result: WholeResult) -> mixbn.Baselines:
    """In the form that `patterns` takes. It is slow on large data."""
    return mixbn.baselines(with_marked_names(result))


def patterns(
    result: WholeResult, found: mixbn.Baselines, plot: Callable[[mixbn.Pattern], str], fold: bool
) -> str:
    """Each one in words above its plot, and then the notes. Empty if there is nothing to say."""
    tiles = [
        f"<figure><p>{bold_names(pattern.sentence)}</p>{plot(pattern)}</figure>"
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


def with_marked_names(result: _Whole) -> _Whole:
    """For `bold_names`, as a long name is hard to tell from the words around it."""
    marked = {item: f"\2{result.presentation.label(item)}\3" for item in result.items}
    return cast(_Whole, result.presented(labels=marked))


def bold_names(sentence: str) -> str:
    return fill("{}", sentence).translate({2: "<b>", 3: "</b>"})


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
