"""From a table to its structure, step by step: rows, keys, schedule, covariates, items."""

from dataclasses import dataclass, field, replace

import pandas as pd

from mixbn.diary.compliance import without_low_compliance
from mixbn.diary.roles import COLUMN_ROLES, Roles
from mixbn.diary.schedule import build_schedule
from mixbn.diary.structure.covariates import Covariates, among, refuse_names_of_people
from mixbn.diary.structure.items import choose_items
from mixbn.diary.structure.keys import assign_keys
from mixbn.diary.structure.questionnaires import one_questionnaire
from mixbn.diary.structure.wide import key_columns
from mixbn.diary.timeline import Timeline, build_timeline
from mixbn.errors import InputError, UnsettledError
from mixbn.io.options import NO_COLUMN, Reading
from mixbn.io.table import Table
from mixbn.wording import counted


@dataclass(frozen=True, eq=False)
class Structure:
    """The role of each column of a table, and its rows in time order."""

    name: str
    roles: Roles
    reading: Reading = field(repr=False)
    """The options as the user gave them."""
    rows_read: int
    notes: tuple[str, ...] = field(repr=False)
    """What was guessed, and which columns were left out and why."""
    timeline: Timeline = field(repr=False)
    cells: Table = field(repr=False)
    key_columns: pd.DataFrame = field(repr=False)
    """Read, and named by their roles."""
    value_columns: pd.DataFrame = field(repr=False)
    """The items and covariates of the same rows."""
    excluded: tuple[str, ...] = field(repr=False, default=())
    """The people who answered fewer prompts than `min_answered`."""
    is_part: bool = field(repr=False, default=False)
    """Whether its schedule is that of a larger diary, which it was cut from."""


def find_structure(name: str, table: Table, reading: Reading) -> Structure:
    try:
        return _structure(name, table, reading)
    except UnsettledError as question:
        question.columns, question.sheets = tuple(table.columns), table.sheets
        if question.option in COLUMN_ROLES:
            question.choices = (*table.columns, NO_COLUMN)
        raise


def _structure(name: str, table: Table, reading: Reading) -> Structure:
    filled = table.rows(~table.blank)
    if filled.frame.empty:
        raise InputError(f"'{name}' has no rows of data.")
    used, notes = one_questionnaire(filled, reading)
    wide = reading.genes_in_rows or used.is_wide
    roles, keys, key_notes = assign_keys(key_columns(used, reading) if wide else used, reading)
    rows_read = len(filled.frame)
    if not roles.has_clock and used is filled:  # Then an empty row stands for a missed prompt.
        used, keys, rows_read = table, keys.reindex(table.frame.index), len(table.frame)
        if roles.group:
            keys["group"] = keys["group"].mask(table.blank, keys["group"].ffill())
        if empty := rows_read - len(filled.frame):
            meaning = "parts two runs" if wide else "is a missed prompt"
            notes.append(f"With no clock, an empty row {meaning}; there are {empty:,}.")
    if roles.id and not roles.has_clock and (unnamed := keys["id"][~used.blank].isna().sum()):
        notes.append(
            f"With no clock, a row with no name in '{roles.id}' belongs to the person above: "
            f"{counted(unnamed, 'row')}."
        )

    schedule = build_schedule(keys)
    covariates = Covariates(used, reading, schedule)
    if roles.id and keys["id"].nunique() > 1 and not roles.has_replicates:
        refuse_names_of_people(covariates, keys["id"])

    values, item_notes = choose_items(used, reading, roles, schedule, covariates.sources)
    items = tuple(values.columns.tolist())
    roles = replace(
        roles,
        items=items,
        covariates=tuple(covariates.values),
        covariate_targets=covariates.targets_among(items),
        regulators=among(items, reading.regulators, "regulators"),
    )
    if covariates.values:
        values = pd.concat([values, pd.DataFrame(covariates.values)], axis=1)

    timeline = build_timeline(roles, keys, values, schedule, rows_read)
    timeline, excluded = without_low_compliance(timeline, reading.min_answered)
    said = (*table.notes, *notes, *key_notes, *covariates.notes, *item_notes)
    return Structure(name, roles, reading, rows_read, said, timeline, table, keys, values, excluded)
