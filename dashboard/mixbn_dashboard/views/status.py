"""The strip above every tab: the verdict, progress, what went wrong, and the shown group."""

from typing import Any

import panel as pn

import mixbn
from mixbn_dashboard import kinds
from mixbn_dashboard.components.forms import Form, labelled, select
from mixbn_dashboard.components.layout import Text, wide_column
from mixbn_dashboard.content import rows
from mixbn_dashboard.content.groups.side_by_side import PAGE
from mixbn_dashboard.markup import Html, explained, fill
from mixbn_dashboard.views.shared.view import View

_STRIP = """
<div class="status {}" role="status">
  <div class="line"><b class="headline">{}</b><span class="figures">{}</span></div>
  <div class="detail" title="{}">{}</div>
  <div class="bar" role="progressbar" aria-valuenow="{}"><div style="width: {}%"></div></div>
</div>
"""
_OUTDATED = "These results are from earlier data or settings. Press Start to fit the present ones."
_EARLIER_FILE = "These results are still those of '{}'. Press Start to fit the new data."
_ASKED = "The file is not read until the question on the Data tab is answered or cancelled."
_OF_ONE_GROUP = ("Convergence", "Network", "Accuracy")
_PAGED = ("Chains", "Networks", "Heatmaps")


class StatusStrip(View):
    def build(self) -> object:
        self._strip = Text(height=74, margin=4)
        self._alert = Text(margin=4, visible=False)
        return wide_column(self._alert, self._strip)

    def refresh(self) -> None:
        workspace = self.workspace
        if self.changed("alert", workspace.message):
            self._alert.write('<div class="alert" role="alert">{}</div>', workspace.message)
            self._alert.visible = bool(workspace.message)
        state = workspace.result, workspace.finished, workspace.working, self._is_compiled()
        if self.changed("strip", workspace.tab, *state):
            self._strip.display(self._describe())

    def _is_compiled(self) -> bool:
        """Other samplers, unless coupled, compile quickly once Start is pressed."""
        is_usual = self.workspace.settings.sampler == mixbn.Settings.param.sampler.default
        return mixbn.is_compiled(coupled=is_usual and self.workspace.will_couple)

    def _describe(self) -> Html:
        workspace = self.workspace
        if workspace.question and not (workspace.result and workspace.result.status.busy):
            return _strip("warning", "Waiting for your answer", _ASKED)
        if not (run := workspace.run):
            if workspace.working:
                return _strip("busy", "Working", "Reading and checking the data.")
            if not self._is_compiled():
                detail = (
                    "The sampler is being compiled, which takes some seconds the first time on a "
                    "computer. You can go on, and press Start whenever you like."
                )
                return _strip("busy", "Preparing the sampler", detail)
            return _strip("idle", "Ready", "Press Start to find the network in these data.")
        result = run.snapshot()
        headline, detail = result.explanation
        if workspace.is_outdated:
            detail = _EARLIER_FILE.format(result.data.name) if workspace.has_new_file else _OUTDATED
            return _strip("warning", f"Out of date ({headline.lower()})", detail, _figures(run))
        if result.status.over and result.converged and workspace.tab == "Convergence":
            tabs = [tab for tab, sections in kinds.of(result).tabs.items() if sections]
            detail += f" The findings are on the {' and '.join(tabs)} tab{'s' * (len(tabs) > 1)}."
        if result.status.over and not result.failure:
            headline = explained(f"[{headline}](convergence)")
        return _strip(_tone(result), headline, detail, _figures(run), run.progress)


def _tone(result: mixbn.AnyResult) -> str:
    if result.status is mixbn.Status.FAILED:
        return "failed"
    if result.status.over:
        return "good" if result.converged else "warning"
    return "busy" if result.status.busy else "idle"


def _figures(run: mixbn.Run[Any]) -> Html:
    result: mixbn.AnyResult = run.snapshot()
    parts = [
        *kinds.of(result).effort(result),
        f"{result.seconds:.{2 if result.seconds < 1 else 1}f} s",
        rows.used(result.observations),
        f"[seed](seed) {result.settings.seed}",
    ]
    if result.status.busy and (left := mixbn.describe_time_left(run.seconds_left)):
        parts.insert(0, left)
    return explained(" · ".join(parts))


def _strip(tone: str, headline: str, detail: str, figures: str = "", progress: float = 0) -> Html:
    percent = round(100 * progress)
    return fill(_STRIP, tone, headline, figures, detail, detail, percent, percent)


class GroupChoice(View):
    def build(self) -> object:
        self._form = Form({}, self.workspace.findings.choose)
        return pn.Column(width=210, margin=(14, 4, 0, 8), visible=False)

    def refresh(self) -> None:
        result, tab = self.workspace.result, self.workspace.tab
        names, chosen = list(result.groups if result else ()), self.workspace.findings.group
        section = self.workspace.sections.get("Groups", _PAGED[0])
        has_pages = tab == "Groups" and section in _PAGED and len(names) > PAGE
        self.layout.visible = bool(names) and (tab in _OF_ONE_GROUP or has_pages)
        if self.changed("choice", result and result.run_key, chosen) and names:
            if not self.layout.objects:
                self.layout.append(self._form.add("group", select("Shown group", searchable=True)))
            shown = chosen if chosen in names else names[0]
            self._form.show({"group": shown}, {"group": labelled(names)})
