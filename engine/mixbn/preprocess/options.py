"""What the user can say about preparing the answers."""

from typing import Any, Self

import param

from mixbn.options import Options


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
    def of_preparing(self) -> dict[str, Any]:
        """The values of these options, without those that a subclass adds."""
        return {name: getattr(self, name) for name in Preparation.declared()}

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
