"""What the user can say about reading a file."""

from typing import Any

import param

from mixbn.options import Options

NO_COLUMN = "none"
"""Given for a role, it says that the file has no such column."""


def _text(label: str, doc: str) -> "param.String[Any]":
    return param.String(default=None, allow_None=True, label=label, doc=doc)


def _column(label: str, holds: str) -> "param.String[Any]":
    doc = f"The column that {holds}. Guessed if left out; '{NO_COLUMN}' if there is none."
    return _text(label, doc)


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
    group = _text(
        "Group",
        "The column that sorts rows into 2 to 200 groups, each with a network: stages, phases, "
        "or the people themselves. Never guessed.",
    )
    covariates = _texts(
        "Covariates",
        "Outside predictors, such as medication or events. They predict items at the same time, "
        "and nothing predicts them. COVARIATE:ITEM lets one predict that item only.",
    )
    daily_cycle = param.Boolean(
        label="Daily cycle",
        doc="Add the sine and cosine of the time of day as covariates.",
    )
    elapsed_time = param.Boolean(
        label="Elapsed time",
        doc="Add the time since the start, such as a plant's age, as a covariate.",
    )
    regulators = _texts(
        "Regulators",
        "The only items that may predict others at the next time point. On the command line, "
        "also a text file with a name on each line.",
    )
    genes_in_rows = param.Boolean(
        label="Genes in rows",
        doc="Each row is a gene and each column a time point, such as 4h, T4_rep1 or r2_4h.",
    )
    min_answered = param.Integer(
        default=None,
        bounds=(1, None),
        label="Fewest prompts answered",
        doc="Leave out people who answered fewer prompts than this, in whole or in part. A common "
        "rule is a third of those sent, such as 20 of 60. Nobody is left out if it is not given.",
    )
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

    @property
    def decimal_mark(self) -> str | None:
        return {"point": ".", "comma": ","}.get(self.decimal)
