"""What the user can say about reading a file and preparing its answers."""

from typing import Any, Self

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
        default=False,
        label="Daily cycle",
        doc="Add the sine and cosine of the time of day as covariates.",
    )
    elapsed_time = param.Boolean(
        default=False,
        label="Elapsed time",
        doc="Add the time since the start, such as a plant's age, as a covariate.",
    )
    regulators = _texts(
        "Regulators",
        "The only items that may predict others at the next time point. On the command line, "
        "also a text file with a name on each line.",
    )
    genes_in_rows = param.Boolean(
        default=False,
        label="Genes in rows",
        doc="Each row is a gene and each column a time point, such as 4h, T4_rep1 or r2_4h.",
    )
    min_answered = param.Integer(
        default=None,
        allow_None=True,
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


class Preparation(Options):
    """What is done to the answers before the network is fitted."""

    trend: "param.Selector[str]" = param.Selector(
        objects=["auto", "none", "line-if-found", "linear"],
        label="Remove drifts and steps",
        doc="A change in level that items share looks like links between them. 'auto' removes the "
        "drifts, steps and episodes that it finds, 'line-if-found' only a straight line, and "
        "'linear' a straight line always.",
    )
    time_of_day: "param.Boolean[bool | None]" = param.Boolean(
        default=None,
        allow_None=True,
        label="Remove time of day",
        doc="Subtract each item's daily rhythm, so that it makes no links. Unless this is set, "
        "that is done where a rhythm is found.",
    )
    weekdays = param.Boolean(
        default=True,
        label="Remove weekends",
        doc="Subtract what weekends or other days of the week add, where that is found.",
    )
    shared_days = param.Boolean(
        default=True,
        label="Remove shared days",
        doc="Subtract what a cohort has in common on one date or one day of the study, where "
        "that is found.",
    )
    robust = param.Boolean(
        default=True,
        label="Down-weight far prompts",
        doc="Give less weight to prompts that lie far from a person's others, and none to those "
        "that look careless.",
    )
    own_scales = param.Boolean(
        default=True,
        label="Own scales",
        doc="Divide each person's answers by their own spread, so that someone who uses the whole "
        "scale does not outweigh the rest.",
    )
    effective_size = param.Boolean(
        default=True,
        label="Effective size",
        doc="Count rows for less where people, or one person's weeks, disagree about the links.",
    )
    transform: "param.Selector[str]" = param.Selector(
        objects=["none", "log", "rank-normal"],
        label="Transform",
        doc="For skewed items: take logarithms, or replace answers by normal scores of their rank.",
    )
    missing: "param.Selector[str]" = param.Selector(
        objects=["available", "complete", "moving-average"],
        label="Missing answers",
        doc="'available' uses every answer. 'complete' uses only fully answered prompts, in pairs. "
        "'moving-average' fills gaps from neighbouring answers, which invents lagged links, "
        "self-loops above all.",
    )
    centre: "param.Selector[str]" = param.Selector(
        objects=["auto", "each", "together"],
        label="Centre series",
        doc="'each' takes out every person's own mean. 'together' keeps differences in level, "
        "as suits replicates of an experiment. 'auto' tells which these are.",
    )
    resample = param.Number(
        default=None,
        allow_None=True,
        bounds=(0, None),
        inclusive_bounds=(False, True),
        label="Resample every",
        doc="Interpolate uneven time points onto a grid with this step, in the time column's "
        "units, or in hours for clock times. It invents autocorrelation.",
    )

    def complete_only(self) -> Self:
        """For a model that takes no gaps."""
        return self.replace(missing=self.missing.replace("available", "complete"))

    @property
    def searches_baseline(self) -> bool:
        """Whether the data choose any part of the baseline, beyond a straight line."""
        searched = self.trend == "auto", self.time_of_day is None, self.weekdays, self.shared_days
        return any(searched)


UNADJUSTED: dict[str, object] = {
    "trend": "none",
    "time_of_day": False,
    "weekdays": False,
    "shared_days": False,
    "robust": False,
    "own_scales": False,
    "effective_size": False,
    "missing": "complete",
}
"""Complete observations, centred and standardised, and each counted once."""
