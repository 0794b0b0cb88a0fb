"""Four checks of a result: its data, its forecasts, its choices and its sample."""

from functools import partial

import mixbn
from mixbn_dashboard.components.layout import Text, heading, wide_card, wide_column, wide_row
from mixbn_dashboard.content import checks
from mixbn_dashboard.markup import Html, note, notes
from mixbn_dashboard.views.shared.section import NetworkSection

_FORECAST = (
    "Fits static, dynamic and mixed networks to the earlier prompts, and asks whether they "
    "forecast the later ones better than each item's own past does. It takes up to half a minute."
)
_SENSITIVITY = (
    "Fits the network again under other reasonable priors, preparations and modes, and marks the "
    "links that hold. It takes up to a minute. You can go on meanwhile."
)
_STABILITY = (
    "Draws the people again at random, or one person's days, and counts how often each link and "
    "the order of the strengths survive. It can take a few minutes. You can go on meanwhile."
)
_JOIN = "Each check that has finished joins the report."
_OF_A_GROUP = (
    "These checks take the shown group alone, without what it borrows from the others. They do "
    "not join the report on all groups."
)


class TrustSection(NetworkSection):
    def build(self) -> object:
        self._enough, self._gain, self._holds = self.canvas(), self.canvas(), self.canvas()
        self._survives, self._caution = self.canvas(), Text(margin=(0, 4))
        return wide_column(
            self._caution,
            wide_row(
                wide_card(heading("Are the data enough?", "by simulation"), self._enough),
                wide_card(heading("Does it forecast?", "on held-out prompts"), self._gain),
            ),
            wide_card(heading("Do the links hold?", "sensitivity to our choices"), self._holds),
            wide_card(heading("Do they survive resampling?", "stability"), self._survives),
        )

    def present(self, result: mixbn.Result) -> None:
        self.workspace.findings.begin(mixbn.sufficiency)
        self._caution.display(note(_OF_A_GROUP if result.group else _JOIN))
        holding, stable = partial(checks.sensitivity, result), partial(checks.stability, result)
        for canvas, check, label, about, describe in (
            (self._enough, mixbn.sufficiency, "Find out", "", _enough),
            (self._gain, mixbn.forecast_check, "Check the forecasts", _FORECAST, checks.forecast),
            (self._holds, mixbn.sensitivity, "Check the sensitivity", _SENSITIVITY, holding),
            (self._survives, mixbn.stability, "Check the stability", _STABILITY, stable),
        ):
            job = self.workspace.findings.job(check)
            self.show_job(canvas, job, check.__name__, label, describe, notes([about]))


def _enough(enough: mixbn.Sufficiency) -> Html:
    return checks.verdict(enough) + checks.more_data(enough)
