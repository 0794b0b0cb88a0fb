"""The group of each row."""

from typing import Any

import pandas as pd

from mixbn.errors import UnsettledError
from mixbn.wording import counted, listing

MOST_GROUPS = 200


def refuse_many_groups(column: "pd.Series[Any]", most: int = MOST_GROUPS) -> None:
    if (count := column.nunique()) > most:
        raise UnsettledError(
            f"'{column.name}' has {count:,} different values, and there can be at most "
            f"{MOST_GROUPS} groups. If it is a measurement, first cut it into a few ranges.",
            option="group",
        )


def complete_groups(keys: pd.DataFrame, name: str) -> tuple["pd.Series[Any]", list[str]]:
    """The group of each row, with a person's blanks filled where the other rows agree."""
    groups, notes = keys["group"].rename(name), []
    refuse_many_groups(groups)
    if groups.nunique() < 2:
        found = listing(groups.dropna().unique())
        holds = f"only the label {found}" if found else "no labels"
        message = f"'{name}' holds {holds}, and a comparison needs at least two groups."
        raise UnsettledError(message, option="group")
    if "id" in keys:
        own = groups.groupby(keys["id"])
        filled = groups.fillna(own.transform("first").where(own.transform("nunique") == 1))
        if gained := filled.count() - groups.count():
            notes.append(
                f"'{name}' is blank on {counted(gained, 'row')}, which took the label that all "
                "the person's other rows have."
            )
        if keys["id"].nunique() > 1 and len(moving := own.nunique().loc[lambda n: n > 1].index):
            notes.append(
                "Taken to be the same people measured again, and centred apart in each of their "
                f"groups: {listing(moving)}."
            )
        groups = filled
    if (blank := groups.isna()).any():
        people = keys["id"][blank].dropna().unique() if "id" in keys else []
        first = blank.index[blank][0] + 1
        where = f"of {listing(people)}" if len(people) else f"from data row {first} on"
        notes.append(f"Left out with no label in '{name}': {counted(blank.sum(), 'row')} {where}.")
    return groups, notes
