"""The cells and listings that the tables of every topic are made of."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

import mixbn
from mixbn_dashboard.content import networks
from mixbn_dashboard.markup import Html, fill, note, notes, table

Row = Mapping[Any, Any]
MOST_ROWS = 300
LINK_HEADERS = ("Link", "Network")
_UNCLEAR_SIGN = "its weight may have either sign"
_MOST_BAYES_FACTOR = 100


def percent(share: float) -> str:
    if math.isnan(share):
        return "–"
    return ">99%" if share > 0.99 else "<1%" if share < 0.01 else f"{share:.0%}"


def probability(link: Row, suffix: str = "") -> str:
    """Rounding must not lift an undecided link to the cut-off, or past it."""
    share, evidence = link[f"probability{suffix}"], link[f"evidence{suffix}"]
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


def weight_interval(link: Row) -> str:
    return interval(link["weight_low"], link["weight_high"])


def bar(share: float, text: str) -> Html:
    """The text, over a bar that fills this share of its cell."""
    length = 0 if math.isnan(share) else round(100 * share)
    return fill('<div class="share" style="--share: {}%">{}</div>', length, text)


def badge(word: object) -> Html:
    return fill('<span class="badge {0}">{0}</span>', word) if isinstance(word, str) else Html("–")


def graded(result: mixbn.AnyResult, link: Row) -> Html:
    """Its evidence, and why it is undecided if its probability does not show that."""
    reason = ""
    if link["evidence"] == "undecided" and link["probability"] >= mixbn.LEAST_PRESENT:
        reason = _UNCLEAR_SIGN if _lacks_sign(link) else "under this network's cut-off"
    elif link["evidence"] == "undecided" and link["from"] in result.observations.inseparable:
        reason = "cannot be separated from the baseline"
    why = fill(' <span class="note">{}</span>', reason) if reason else ""
    return badge(link["evidence"]) + why


def _lacks_sign(link: Row) -> bool:
    return bool(link.get("p_sign", 1) < mixbn.CLEAR_SIGN)


def doubted(text: str, is_trusted: bool) -> str:
    mark = Html('<span class="badge fragile" title="This may still change.">?</span> ')
    return text if is_trusted else mark + text


def ends(result: mixbn.AnyResult, link: Row) -> tuple[str, str]:
    source, target = networks.labels(result, (link["from"], link["to"]))
    return source, "itself" if source == target else target


def link_name(result: mixbn.AnyResult, link: Row) -> tuple[str, str]:
    """Its two ends, and its network or, for an edge of the fitted graph, its lag."""
    is_arrow = link["lag"] or link.get("directed", link["from"] in result.observations.covariates)
    network = link.get("network") or ("temporal" if link["lag"] else "contemporaneous")
    is_fitted = network == networks.FITTED
    title = networks.LAG_TITLES[link["lag"]] if is_fitted else networks.TITLES[network]
    name = (" → " if is_arrow else " — ").join(ends(result, link))
    return name, title.lower().replace(" ", "\N{NO-BREAK SPACE}")


def link_label(result: mixbn.AnyResult, link: Row) -> str:
    return "{} ({})".format(*link_name(result, link))


def link_in_words(result: mixbn.Result, link: Row) -> str:
    source, target = ends(result, link)
    claim = {
        "temporal": f"{source} predicts {target} at the next prompt",
        "contemporaneous": f"{source} goes with {target} at the same moment",
        "between": f"People's average {source} goes with their average {target}",
        networks.FITTED: f"The fitted graph has {link_label(result, link)}",
    }[link["network"]]
    is_held_back = _lacks_sign(link) and link["probability"] >= mixbn.LEAST_PRESENT
    doubt = f" Undecided: {_UNCLEAR_SIGN}." if is_held_back else ""
    return f"{claim}: {probability(link)} probable, weight {signed(link['weight'])}.{doubt}"


def present_first(links: pd.DataFrame) -> pd.DataFrame:
    return links.sort_values("evidence", key=lambda words: words != "present", kind="stable")


def listing(
    headers: Sequence[str],
    rows: pd.DataFrame,
    cells: Callable[[Row], Iterable[object]],
    instead: str,
    most: int = MOST_ROWS,
) -> Html:
    """A table of the first rows, or `instead` if there are none."""
    if rows.empty:
        return notes([instead], "lead")
    cut = f"The first {most} of {len(rows):,} are listed." * (len(rows) > most)
    return table(headers, map(cells, rows.head(most).to_dict("records"))) + note(cut)


def with_marked_names(result: mixbn.AnyResult) -> Any:
    """For `bold_names`, as a long name is hard to tell from the words around it."""
    marked = {item: f"\2{result.presentation.label(item)}\3" for item in result.items}
    return result.presented(labels=marked)


def bold_names(sentence: str) -> Html:
    return Html(str(Html.escape(sentence)).translate({2: "<b>", 3: "</b>"}))
