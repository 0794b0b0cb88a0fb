"""Where a table mixes questionnaires that ask different things, the rows of one."""

import re

import numpy as np
import pandas as pd

from mixbn.diary.structure.non_items import reason_by_name
from mixbn.errors import UnsettledError
from mixbn.io import cells
from mixbn.io.column_names import squashed
from mixbn.io.options import Reading
from mixbn.io.table import Table
from mixbn.wording import listing

_QUESTIONNAIRE = re.compile("(questionlist|questionnaire|survey|form|instrument)(name|type|title)?")
_EVERY = "all"


def one_questionnaire(table: Table, reading: Reading) -> tuple[Table, list[str]]:
    names = [] if reading.genes_in_rows or table.is_wide else table.columns
    column = next((name for name in names if _QUESTIONNAIRE.fullmatch(squashed(name))), None)
    if column is None or reading.questionnaire == _EVERY:
        unused = column is None and reading.questionnaire
        return table, ["No column names the questionnaire, so all rows are used."] * bool(unused)
    titles, given = table.frame[column].map(cells.tidy), reading.questionnaire
    sizes = titles[titles != ""].value_counts().sort_index()
    sizes = sizes.sort_values(ascending=False, kind="stable")
    if not given and not 1 < len(sizes) <= 20:
        return table, []
    chosen = [given] if given else _alike(table, titles, sizes, reading)
    if len(chosen) == len(sizes) and chosen[0] in sizes:
        return table, []
    rival = sizes.drop(chosen, errors="ignore").max()
    if chosen[0] not in sizes or not (given or reading.items or sizes[chosen].sum() > 2 * rival):
        message = f"'{column}' names the questionnaires {listing(sizes.index, 20)}. Choose one."
        raise UnsettledError(message, option="questionnaire", choices=[*sizes.index, _EVERY])
    note = f"Only {listing(chosen)} was read, not {listing(sizes.index.drop(chosen))}."
    return table.rows(titles.isin(chosen).to_numpy()), [note]


def _alike(
    table: Table, titles: "pd.Series[str]", sizes: "pd.Series[int]", reading: Reading
) -> list[str]:
    """The questionnaires that ask what the user named, or else what the commonest one asks."""
    names = [table.find(name, "items") for name in reading.items] or [
        name for name in table.columns if table[name].holds_numbers and not reason_by_name(name)
    ]
    asked = table.frame[names].notna().groupby(titles).any().loc[sizes.index]
    if not reading.items:
        names = [name for name in names if not re.search("time|stamp|date", name, re.I)]
        asked = asked.loc[:, asked.iloc[0] & asked.columns.isin(names)]
    shared = asked.sum(axis=1)
    return list(sizes.index[np.asarray(shared >= 0.4 * shared.max())])
