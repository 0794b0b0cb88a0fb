"""The tables of a run on groups and of a classification, as escaped markup."""

from collections.abc import Callable, Iterable

import numpy as np

import mixbn
from mixbn_dashboard import networks, tables
from mixbn_dashboard.look import shorten
from mixbn_dashboard.markup import Safe, fill, notes, table
from mixbn_dashboard.privacy import Names

ABOUT_COUPLING = (
    "β says how closely a group's network follows the hypernetwork: 0 is not at all, and 30 is "
    "exactly. Read it with care. A group with little data can contradict nothing, so even a group "
    "of pure noise can get the highest β. Compare the intervals, and not only the dots."
)
ABOUT_HYPERNETWORK = (
    "What the groups' fitted graphs have in common, and through which they borrow from each other. "
    "It has edges but no weights. Solid: same moment. Dashed: next prompt. Faint: under 90% "
    "probable."
)
ABOUT_NETWORKS = (
    "All groups have the same layout, and a thickness means the same in each. A link that is drawn "
    "in one group and not in another is no evidence that they differ: see the differences."
)
ABOUT_DIFFERENCES = (
    "A difference is the second group's weight less the first's, and a weight counts as 0 where "
    "its link is absent. Among so many links, some intervals miss 0 by chance: only a difference "
    "marked 'differs' has survived resampling."
)
NO_DIAGNOSIS = (
    "This says which group's answers a person's resemble. It does not diagnose, and a person may "
    "belong to none of the groups."
)
_LEAST_LISTED = 0.1
_MOST_GROUP_COLUMNS = 8
_LONGEST_HEADER = 16


def unconverged(result: mixbn.GroupedResult) -> str:
    if result.converged:
        return ""
    if not result.draws:
        return notes(["The run has not converged, and no link can be trusted yet."], "caution")
    text = (
        "The run has not converged. A slash, a question mark or a pink dot shows a link whose "
        "probability may still change. The others can be trusted already."
    )
    return notes([text], "caution")


def overview(result: mixbn.GroupedResult, names: Names) -> str:
    coupling = result.coupling.set_index("group") if result.coupled else None
    has_others = bool(result.observations.other_rows)

    def cells(name: str) -> Iterable[object]:
        own = result.groups[name]
        present = (networks.links(own)["evidence"] == "present").sum()
        seen = own.observations
        yield from (names.group(name), f"{len(seen.people):,}", f"{seen.count:,}")
        yield from [f"{seen.other_rows:,}"] * has_others
        yield f"{present:,}"
        if coupling is not None:
            yield "{:.1f} ({:.1f} to {:.1f})".format(*coupling.loc[name])
        if not result.converged:
            yield f"{own.trusted.sum():,} of {len(own.trusted):,}"

    headers = ["Group", "#People", "#Observations", *["#Other rows"] * has_others, "#Links present"]
    headers += ["#β (95% interval)"] * result.coupled + ["#Scores trusted"] * (not result.converged)
    return table(headers, (list(cells(name)) for name in result.groups))


def difference_sentences(found: mixbn.Differences, names: Names) -> str:
    first, *others = map(names.within, found.sentences)
    listed = "".join(fill("<li>{}</li>", sentence) for sentence in others)
    return fill('<p class="lead"><b>{}</b></p><ul class="findings">{}</ul>', first, Safe(listed))


def differences(
    result: mixbn.GroupedResult, found: mixbn.Differences, names: Names, most: int
) -> str:
    """The claimed differences, and then the others that are large or whose interval misses 0."""

    def cells(link: tables.Row) -> Iterable[object]:
        yield from tables.link_name(result, link)
        yield from _contrast(link)

    rows = networks.differences(found)
    is_large = rows["difference"].abs() >= _LEAST_LISTED
    apart = rows["differs"] | is_large | (rows["low"] * rows["high"] > 0)
    headers = *tables.LINK_HEADERS, *_contrast_headers(found, names)
    return tables.listing(headers, rows[apart], cells, "No link is likely to differ.", most)


def connectivity(found: mixbn.Differences, names: Names) -> str:
    def cells(row: tables.Row) -> Iterable[object]:
        return networks.TITLES[row["network"]], *_contrast(row, "{:.2f}".format)

    headers = "Connectivity", *_contrast_headers(found, names)
    return tables.listing(headers, found.connectivity, cells, "")


def _contrast(row: tables.Row, number: Callable[[float], str] = tables.signed) -> Iterable[object]:
    yield from (number(row[f"weight_{side}"]) for side in ("first", "second"))
    text = f"{tables.signed(row['difference'])} ({tables.interval(row['low'], row['high'])})"
    yield tables.doubted(text, row.get("trusted", True))
    yield tables.badge("differs") if row["differs"] else "not claimed"


def _contrast_headers(found: mixbn.Differences, names: Names) -> list[str]:
    pair = shorten([names.group(found.first), names.group(found.second)], _LONGEST_HEADER)
    return [*(f"#In {name}" for name in pair), "#Difference (95%)", "#Verdict"]


def error_rates(checked: mixbn.Classification, names: Names) -> str:
    rates = checked.error_rates.set_index(["group", "mode"])

    def cell(group: str, mode: str) -> str:
        if (group, mode) not in rates.index:
            return "–"
        people, errors, rate, low, high = rates.loc[[(group, mode)]].to_numpy()[0]
        return f"{errors:.0f} of {people:.0f}: {rate:.0%} ({low:.0%} to {high:.0%})"

    rows = [
        [names.group(group) or Safe("<b>All</b>"), *(cell(group, mode) for mode in checked.modes)]
        for group in ("", *checked.groups)
    ]
    guess = 1 - 1 / len(checked.groups)
    about = f"People put in another group, with the 95% interval. Guessing errs in {guess:.0%}."
    headers = ["Group", *(f"#{mode.capitalize()}" for mode in checked.modes)]
    overall = checked.error_rates.query("group == ''")
    better = overall.loc[overall["high"] < guess, "mode"].tolist()
    verdict = "No model tells the groups apart clearly better than guessing."
    if better:
        verdict = f"Clearly better than guessing: {', '.join(better)}."
    return fill('<p class="lead"><b>{}</b></p>', verdict) + notes([about]) + table(headers, rows)


def own_notes(found: mixbn.Classification, data: mixbn.Diary) -> list[str]:
    """Without those on reading the cohort, which may name files and people."""
    return [note for note in found.notes if note not in data.notes]


def people(found: mixbn.Classification, modes: Iterable[str]) -> str:
    """Each person's probabilities, those who were put in another group first."""
    groups = found.groups if len(found.groups) <= _MOST_GROUP_COLUMNS else ()
    rows = found.predictions.assign(chances=found.probabilities.to_numpy().tolist())
    rows = rows[rows["mode"].isin(list(modes))]
    rows = rows.iloc[np.argsort((rows["group"] == rows["predicted"]).to_numpy(), kind="stable")]
    known = bool((rows["group"] != "").any())

    def cells(row: tables.Row) -> Iterable[object]:
        missed = known and row["predicted"] != row["group"]
        yield from (row["id"] or "This person", row["group"] if known else row["mode"].capitalize())
        template = '<span class="badge fragile">{}</span>' if missed else "{}"
        yield Safe(fill(template, row["predicted"] or "too few rows"))
        yield tables.chance(row["probability"], row["settled"] or not row["predicted"])
        shares = row["chances"][: len(groups)]
        yield from (tables.bar(share, tables.percent(share)) for share in shares)

    headers = "Person", "Own group" if known else "Model", "Resembles", "#Probability"
    shares = (f"#{name}" for name in shorten(groups, _LONGEST_HEADER))
    return tables.listing((*headers, *shares), rows, cells, "Nobody.")
