"""Outside predictors, and the items that each may predict."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from mixbn.arrays import Floats
from mixbn.diary.schedule import ELAPSED, WAVES, Schedule, daily_wave
from mixbn.diary.structure.answers import about, read_answers
from mixbn.errors import InputError
from mixbn.io import cells
from mixbn.io.column import numbered
from mixbn.io.options import Reading
from mixbn.io.table import Table
from mixbn.wording import listing

MOST_LEVELS = 8


class Covariates:
    def __init__(self, table: Table, reading: Reading, schedule: Schedule) -> None:
        self.values: dict[str, Floats] = {}
        """In the table's order."""
        self.targets: dict[str, list[str]] = {}
        """As typed. An empty name stands for every item."""
        built_in = [*WAVES] * reading.daily_cycle + [ELAPSED] * reading.elapsed_time
        made: dict[str, dict[str, Floats]] = {}
        notes: list[str] = []
        for entry in [*reading.covariates, *built_in]:
            source, target = _split(table, entry)
            if source not in made:
                made[source] = _columns(table, source, reading, schedule, notes)
            for name in made[source]:
                self.targets.setdefault(name, []).append(target)
            self.values |= made[source]
        self.sources = {*made, *self.values}
        """The columns that they were made from."""
        self.notes = list(dict.fromkeys(notes))

    def targets_among(self, items: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
        return {
            name: () if "" in typed else among(items, typed, "covariates")
            for name, typed in self.targets.items()
        }


def refuse_names_of_people(found: Covariates, people: "pd.Series[Any]") -> None:
    """Each label would become a covariate's name, and so name a person in every report."""
    for source in sorted(found.sources):
        marks = [own for name, own in found.values.items() if name.startswith(f"{source} = ")]
        if marks and all(people[own == 1].nunique() == 1 for own in marks):
            raise InputError(
                f"'{source}' tells the people apart, so it cannot be a covariate. Each person's "
                "own mean is taken out anyway.",
                option="covariates",
            )


def among(items: tuple[str, ...], typed: list[str], option: str) -> tuple[str, ...]:
    """The items that the user means, whatever the letter case, in the items' order."""
    if not typed:
        return ()
    spelling = {item.casefold(): item for item in items} | {item: item for item in items}
    meant = {name: spelling.get(name, spelling.get(cells.tidy(name).casefold())) for name in typed}
    if unknown := [name for name, item in meant.items() if item is None]:
        raise InputError(
            f"The {option} name {listing(unknown, 20)}, but there is no such item. "
            f"The items are {listing(items)}.",
            option=option,
        )
    chosen = set(meant.values())
    return tuple(item for item in items if item in chosen)


def _split(table: Table, entry: str) -> tuple[str, str]:
    """The source and target of 'COVARIATE:TARGET'. Either may have a colon in its own name."""
    readings = list(_readings(entry))
    for source, target in readings:
        if (column := table.match(source)) or source.casefold() in (*WAVES, ELAPSED):
            return column or source.casefold(), target
    for source, target in readings:
        if _indicators(table, source):
            return source, target
    message = f"There is no column '{readings[-1][0]}'. The columns are {listing(table.columns)}."
    raise InputError(message, option="covariates")


def _readings(entry: str) -> Iterator[tuple[str, str]]:
    yield entry.strip(), ""
    for at in reversed(range(len(entry))):
        if entry[at] == ":":
            yield entry[:at].strip(), entry[at + 1 :].strip()


def _indicators(table: Table, source: str) -> list[str]:
    """A saved diary keeps these in place of the text that they were made from."""
    return [name for name in table.columns if name.startswith(f"{source} = ")]


def _columns(
    table: Table, source: str, reading: Reading, schedule: Schedule, notes: list[str]
) -> dict[str, Floats]:
    if source not in table.frame:
        if saved := _indicators(table, source):
            return {name: table.numbers(name) for name in saved}
        values = np.full(len(table.frame), np.nan)
        values[schedule.rows] = _from_clock(source, schedule, notes)
        return {source: values}
    answers, column = read_answers(table, source, reading), table[source]
    levels, names = numbered(column.cells.head(0) if column.holds_numbers else column.labels[0])
    if answers and len(names) != 2:
        notes += [about(note, [source]) for note in answers.notes]
        is_yes_or_no = names and {*map(cells.word, names)} <= {"yes", "true", "no", "false"}
        return {source: answers.values - bool(is_yes_or_no)}
    if not 0 < len(names) <= MOST_LEVELS:
        raise InputError(
            f"'{source}' cannot be a covariate: it holds {listing(names, 3) or 'nothing'}, not "
            f"numbers or up to {MOST_LEVELS} labels.",
            option="covariates",
        )
    if answers and answers.values[levels == 0][0] > answers.values[levels == 1][0]:
        levels, names = np.where(levels < 0, -1, 1 - levels), names[::-1]
    marks = [np.where(levels < 0, np.nan, levels == at) for at in range(len(names))]
    if len(names) <= 2:
        notes.append(f"In '{source}', '{names[-1]}' counts as 1 and anything else as 0.")
        return {source: marks[-1]}
    notes.append(f"Each label in '{source}' is a covariate, compared with '{names[0]}'.")
    return {f"{source} = {name}": mark for name, mark in zip(names[1:], marks[1:], strict=True)}


def _from_clock(name: str, schedule: Schedule, notes: list[str]) -> Floats:
    if name == ELAPSED:
        return np.asarray(schedule.clock - schedule.clock.min())
    if not any(np.ptp(daily_wave(wave, schedule)) > 0 for wave in WAVES):
        message = "A daily cycle needs several times a day: a time column, or days and beeps."
        raise InputError(message, option="daily_cycle")
    if schedule.hour == 1:
        notes.append("For the daily cycle, the times were taken to be hours.")
    elif not schedule.timed:
        notes.append("For the daily cycle, the beeps were taken to be spread evenly over the day.")
    return daily_wave(name, schedule)
