"""Choose the rows and the item columns of a table, and say what was left out."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from mixbn.diary.roles import KEY_ROLES, Roles
from mixbn.diary.schedule import Schedule
from mixbn.diary.structure.answers import (
    Answers,
    about,
    looks_like_scale,
    read_answers,
    unreadable,
)
from mixbn.diary.structure.non_items import reason_by_name, reasons_by_values
from mixbn.diary.structure.wide import every_measurement, is_wide
from mixbn.errors import UnsettledError
from mixbn.io import cells
from mixbn.io.column_names import squashed
from mixbn.io.options import Reading
from mixbn.io.table import Table
from mixbn.notes import Code, with_code
from mixbn.wording import listing

_QUESTIONNAIRE = re.compile("(questionlist|questionnaire|survey|form|instrument)(name|type|title)?")
_EVERY = "all"


def one_questionnaire(table: Table, reading: Reading) -> tuple[Table, list[str]]:
    """Where a table mixes questionnaires that ask different things, the rows of one."""
    names = [] if reading.genes_in_rows or is_wide(table) else table.columns
    column = next((name for name in names if _QUESTIONNAIRE.fullmatch(squashed(name))), None)
    if column is None or reading.questionnaire == _EVERY:
        unused = column is None and reading.questionnaire
        return table, ["No column names the questionnaire, so all rows are used."] * bool(unused)
    titles = table.frame[column].map(cells.tidy)
    sizes = (
        titles[titles != ""].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    )
    if not reading.questionnaire and not 1 < len(sizes) <= 20:
        return table, []
    chosen = (
        [reading.questionnaire] if reading.questionnaire else _alike(table, titles, sizes, reading)
    )
    if len(chosen) == len(sizes) and chosen[0] in sizes:
        return table, []
    rival = sizes.drop(chosen, errors="ignore").max()
    if chosen[0] not in sizes or not (
        reading.questionnaire or reading.items or sizes[chosen].sum() > 2 * rival
    ):
        message = f"'{column}' names the questionnaires {listing(sizes.index, 20)}. Choose one."
        raise UnsettledError(message, option="questionnaire", choices=[*sizes.index, _EVERY])
    note = f"Only {listing(chosen)} was read, not {listing(sizes.index.drop(chosen))}."
    return table.rows(titles.isin(chosen).to_numpy()), [note]


def choose_items(
    table: Table, reading: Reading, roles: Roles, schedule: Schedule, covariates: set[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The items' answers in the table's order, and notes."""
    notes: list[str] = []
    taken = {getattr(roles, role) for role in (*KEY_ROLES, "group")} | {
        table.file_column,
        *covariates,
    }
    if reading.genes_in_rows or is_wide(table):
        frame, notes = every_measurement(table, reading, taken)
        _require_two(frame.columns.tolist(), table, notes)
        return frame, notes
    if reading.items:
        names = dict.fromkeys(table.find(name, "items") for name in reading.items)
        found = {
            name: read_answers(table, name, reading) for name in names if name not in covariates
        }
        if wordy := [name for name, answers in found.items() if answers is None]:
            raise unreadable(table, wordy)
        items = {name: answers for name, answers in found.items() if answers}
    else:
        items, notes = _guess_items(table, reading, schedule, taken)
    _require_two(list(items), table, notes)
    treated = defaultdict(list)
    for name, answers in items.items():
        for note in answers.notes:
            treated[note].append(name)
    notes += [about(note, names) for note, names in treated.items()]
    values = {name: answers.values for name, answers in items.items()}
    return pd.DataFrame(values, copy=False), notes


def _require_two(items: list[str], table: Table, notes: list[str]) -> None:
    if len(items) < 2:
        message = (
            "A network needs at least two items, each in a column of its own, but there is "
            f"{'only ' + listing(items) if items else 'none'}."
        )
        raise UnsettledError(" ".join([message, *notes]), option="items", choices=table.columns)


def _guess_items(
    table: Table, reading: Reading, schedule: Schedule, taken: set[str | None]
) -> tuple[dict[str, Answers], list[str]]:
    free = [name for name in table.columns if name not in taken]
    reasons = {name: reason for name in free if (reason := reason_by_name(name))}
    found = {name: read_answers(table, name, reading) for name in free if name not in reasons}
    numeric = {name: answers for name, answers in found.items() if answers}
    reasons |= {name: "text or dates" for name in found if name not in numeric}
    reasons |= reasons_by_values({name: own.values for name, own in numeric.items()}, schedule)
    for name, answers in numeric.items():
        if name in reasons and with_code(answers.notes, Code.NOT_FINITE):
            reasons[name] += ", once infinite or absurdly large values count as missing"
    items = {name: answers for name, answers in numeric.items() if name not in reasons}
    wordy = [name for name in found if name not in numeric and looks_like_scale(table, name)]
    if len(items) < 2 <= len(wordy):
        raise unreadable(table, wordy)
    left_out = defaultdict(list)
    for name in free:
        if name in reasons:
            left_out[reasons[name]].append(name)
    return items, [f"Left out as {why}: {listing(names, 12)}." for why, names in left_out.items()]


def _alike(
    table: Table, titles: "pd.Series[str]", sizes: "pd.Series[int]", reading: Reading
) -> list[str]:
    """The questionnaires that ask what the user named, or else what the commonest one asks."""
    names = [table.find(name, "items") for name in reading.items] or [
        name for name in table.columns if table.holds_numbers(name) and not reason_by_name(name)
    ]
    asked = table.frame[names].notna().groupby(titles).any().loc[sizes.index]
    if not reading.items:
        names = [name for name in names if not re.search("time|stamp|date", name, re.I)]
        asked = asked.loc[:, asked.iloc[0] & asked.columns.isin(names)]
    shared = asked.sum(axis=1)
    return list(sizes.index[np.asarray(shared >= 0.4 * shared.max())])
