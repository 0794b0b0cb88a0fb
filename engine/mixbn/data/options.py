"""What the user can say about reading a file and preparing its answers."""

from typing import Any

import param

from mixbn.options import Options

NO_COLUMN = "none"
"""Given for a role, it says that the file has no such column."""


def _column(label: str, holds: str) -> "param.String[Any]":
    doc = f"The column that {holds}. Guessed if left out; '{NO_COLUMN}' if there is none."
    return param.String(default=None, allow_None=True, label=label, doc=doc)


def _text(label: str, doc: str) -> "param.String[Any]":
    return param.String(default=None, allow_None=True, label=label, doc=doc)


def _texts(label: str, doc: str) -> "param.List[Any]":
    return param.List(default=[], item_type=str, label=label, doc=doc)


class Reading(Options):
    """Column roles, and whatever settles an ambiguous file. What is left out is guessed."""

    items = _texts("Items", "The columns to build the network from. Guessed if left out.")
    id = _column("Person", "says who answered")
    day = _column("Day", "holds the day, as a number or a date")
    beep = _column("Beep", "numbers the prompts within a day")
    time = _column("Time", "holds the time of each prompt")
    period = _column("Study period", "names the phase or wave; no lag pair crosses two")
    questionnaire = _text(
        "Questionnaire", "Which questionnaire to use, if a table mixes several; or 'all'."
    )
    sheet = _text("Sheet", "Which sheet of a workbook, or table of an R file, to read.")
    encoding = _text(
        "Text encoding", "How a text file that is not UTF-8 was saved, such as cp1252 or utf-16."
    )
    decimal: "param.Selector[str]" = param.Selector(
        objects=["auto", "point", "comma"],
        label="Decimal mark",
        doc="Whether one and a half is written 1.5 (point) or 1,5 (comma).",
    )
    date_order: "param.Selector[str]" = param.Selector(
        objects=["auto", "day-first", "month-first", "year-first"],
        label="Date order",
        doc="How to read a date such as 01/02/24.",
    )
    missing_codes = _texts(
        "Missing codes",
        "Values that mean 'no answer', such as 9999 or -99. Obvious ones are found anyway, "
        f"unless the list has '{NO_COLUMN}'.",
    )
    answer_order = _texts(
        "Word answers", "Answers given in words, from lowest to highest. They become 1, 2, 3, ..."
    )


class Preparation(Options):
    """What is done to the answers before the network is fitted."""

    trend: "param.Selector[str]" = param.Selector(
        objects=["auto", "none", "linear"],
        label="Remove drift",
        doc="A slow drift shared by items looks like links between them. 'auto' removes a "
        "straight-line drift where the evidence for one is strong; 'linear' always does.",
    )
    time_of_day = param.Boolean(
        default=False,
        label="Remove time of day",
        doc="Subtract each item's average at each beep, so that a daily rhythm makes no links.",
    )
    transform: "param.Selector[str]" = param.Selector(
        objects=["none", "log", "rank-normal"],
        label="Transform",
        doc="For skewed items: take logarithms, or replace answers by normal scores of their rank.",
    )
    missing: "param.Selector[str]" = param.Selector(
        objects=["complete", "moving-average"],
        label="Missing answers",
        doc="'complete' uses only fully answered prompts. 'moving-average' fills gaps from "
        "neighbouring answers, which invents lagged links, self-loops above all.",
    )
