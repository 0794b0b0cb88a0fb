"""Which group each person resembles."""

from collections.abc import Iterable

import numpy as np

import mixbn
from mixbn_dashboard.content import tables
from mixbn_dashboard.figures import charts
from mixbn_dashboard.figures.scene import Scene, tiled
from mixbn_dashboard.look import shorten, sign_colour
from mixbn_dashboard.markup import Html, bold, fill, note, table
from mixbn_dashboard.privacy import Names

NO_DIAGNOSIS = (
    "This says which group's answers a person's resemble. It does not diagnose, and a person may "
    "belong to none of the groups."
)
MOST_CONFUSED = 30
"""A confusion matrix of more groups cannot be read."""
_MOST_GROUP_COLUMNS = 8
_LONGEST_HEADER = 16


def error_rates(checked: mixbn.Classification, names: Names) -> Html:
    rates = checked.error_rates.set_index(["group", "mode"])

    def cell(group: str, mode: str) -> str:
        if (group, mode) not in rates.index:
            return "–"
        people, errors, rate, low, high = rates.loc[[(group, mode)]].to_numpy()[0]
        return f"{errors:.0f} of {people:.0f}: {rate:.0%} ({low:.0%} to {high:.0%})"

    rows = [
        [names.group(group) or bold("All"), *(cell(group, mode) for mode in checked.modes)]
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
    return note(bold(verdict), "lead") + note(about) + table(headers, rows)


def own_notes(found: mixbn.Classification, data: mixbn.Diary) -> list[str]:
    """Without those on reading the cohort, which may name files and people."""
    return [note for note in found.notes if note not in data.notes]


def people(found: mixbn.Classification, *modes: str) -> Html:
    """Each person's probabilities, those who were put in another group first."""
    groups = found.groups if len(found.groups) <= _MOST_GROUP_COLUMNS else ()
    rows = found.predictions.assign(chances=found.probabilities.to_numpy().tolist())
    rows = rows[rows["mode"].isin(modes)]
    rows = rows.iloc[np.argsort((rows["group"] == rows["predicted"]).to_numpy(), kind="stable")]
    known = bool((rows["group"] != "").any())

    def cells(row: tables.Row) -> Iterable[object]:
        missed = known and row["predicted"] != row["group"]
        yield from (row["id"] or "This person", row["group"] if known else row["mode"].capitalize())
        template = '<span class="badge fragile">{}</span>' if missed else "{}"
        yield fill(template, row["predicted"] or "too few rows")
        is_sure = row["settled"] or not row["predicted"]
        yield tables.doubted(tables.percent(row["probability"]), is_sure)
        shares = row["chances"][: len(groups)]
        yield from (tables.bar(share, tables.percent(share)) for share in shares)

    headers = "Person", "Own group" if known else "Model", "Resembles", "#Probability"
    shares = (f"#{name}" for name in shorten(groups, _LONGEST_HEADER))
    return tables.listing((*headers, *shares), rows, cells, "Nobody.")


def confusion(checked: mixbn.Classification, names: Names) -> Scene:
    counts = {mode: checked.confusion(mode).to_numpy(float) for mode in checked.modes}
    most = max(1, *(own.max() for own in counts.values()))
    shading = charts.Shading("People", 0, most, lambda _: sign_colour(1), counts=True)
    labels = [names.group(name) for name in checked.groups]
    axes = "own group", "predicted group"

    def tip(own: int, other: int) -> str:
        return f"Of {labels[own]}, taken for {labels[other]}"

    scenes = [
        charts.heatmap(mode.capitalize(), labels, cells, shading, tip, size=280, axes=axes)
        for mode, cells in counts.items()
    ]
    return tiled("Confusion matrices", scenes, len(scenes))
