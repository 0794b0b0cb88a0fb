"""What the sections that show one network share."""

import mixbn
from mixbn_dashboard.views.shared.section import Section

_CHECKS = mixbn.sufficiency, mixbn.forecast_check, mixbn.sensitivity, mixbn.stability


class NetworkSection(Section):
    """Shows a settled result, or its chosen group."""

    def subject(self) -> mixbn.Result | None:
        return self.workspace.network

    def press(self, action: str, argument: str) -> None:
        check = {check.__name__: check for check in _CHECKS}[argument]
        if action == "begin":
            self.workspace.findings.begin(check, again=True)
        elif job := self.workspace.findings.job(check):
            job.cancel()
