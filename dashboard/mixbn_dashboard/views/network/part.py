"""What the parts that show one network share."""

from collections.abc import Callable
from typing import Any

import mixbn
from mixbn_dashboard.panels.part import Part, job_markup, job_state


class NetworkPart(Part):
    """Shows a settled result, or its chosen group."""

    def subject(self) -> mixbn.Result | None:
        return self.workspace.network

    def check(self, name: str, label: str, describe: Callable[[Any], str], about: str = "") -> str:
        return job_markup(self.workspace.findings.job(name), name, label, describe, about)

    def state_of(self, name: str) -> str:
        return job_state(self.workspace.findings.job(name))

    def press(self, action: str, argument: str) -> None:
        findings = self.workspace.findings
        checks = mixbn.sufficiency, mixbn.forecast_check, mixbn.sensitivity, mixbn.stability
        if action == "begin":
            findings.begin({check.__name__: check for check in checks}[argument], again=True)
        elif job := findings.job(argument):
            job.cancel()
