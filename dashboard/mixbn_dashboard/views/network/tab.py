"""The Network tab: findings first, and more behind a row of sub-tabs."""

from typing import Any

import panel as pn
import panel_material_ui as pmui

import mixbn
from mixbn_dashboard import exports
from mixbn_dashboard.markup import file_button, fill
from mixbn_dashboard.parts import PRIMARY, Text, wide_row
from mixbn_dashboard.views.network.compare import Compare
from mixbn_dashboard.views.network.details import Heatmaps, Links, Strengths, WhatIf
from mixbn_dashboard.views.network.keep import Keep
from mixbn_dashboard.views.network.overview import Overview
from mixbn_dashboard.views.network.part import Part
from mixbn_dashboard.views.network.trust import Trust
from mixbn_dashboard.workspace import Workspace

PARTS: dict[str, type[Part]] = {
    "Findings": Overview,
    "Heatmaps": Heatmaps,
    "Links": Links,
    "Strengths and loops": Strengths,
    "What if": WhatIf,
    "Trust": Trust,
    "Compare runs": Compare,
    "Downloads": Keep,
}
# After a change of theme the menu's own colours stay as they were until it is next clicked.
_SELECTED = {
    "& .MuiTab-root.Mui-selected": {"color": f"{PRIMARY} !important"},
    "& .MuiTabs-indicator": {"background": PRIMARY},
}
_EMPTY = '<div class="empty"><b>{}</b><p>{}</p></div>'
_NO_RUN = "No network yet", "Press Start. The findings, a drawing and a report will appear here."
_RUNNING = "The network is being fitted", "The findings appear when the run ends or is paused."
_NO_DRAWS = "Nothing to show yet", "The run halted before any draw counted. Let it run longer."


class NetworkTab(Part):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._parts: dict[str, Part] = {}
        self._menu = pmui.TabMenu(
            items=list(PARTS),
            active=workspace.part,
            margin=0,
            sx={
                "minHeight": 38,
                "& .MuiTab-root": {"minHeight": 38, "minWidth": 0, "py": 0},
                **_SELECTED,
            },
        )
        self._menu.param.watch(self._choose, "active")
        report = self.canvas()
        button = file_button(exports.REPORT, "Download report", "filled")
        report.markup = f'<div class="formats">{button}</div>'
        self._bar = wide_row(self._menu, report, margin=(0, 4))
        self._empty, self._body = Text(margin=4), pn.Column(sizing_mode="stretch_width")
        self.layout = pn.Column(self._empty, self._bar, self._body, sizing_mode="stretch_width")

    def refresh(self) -> None:
        result, settled = self.workspace.result, self.workspace.settled
        self._empty.visible, self._bar.visible = not settled, bool(settled)
        if not settled:
            words = _NO_RUN if not result else _RUNNING if result.status.busy else _NO_DRAWS
            self._empty.object = fill(_EMPTY, *words)
        # A hidden part would keep an earlier run alive, and show it for a moment when opened.
        if self.changed("run", settled and settled.chains):
            self._parts, self._body.objects = {}, []
        super().refresh()

    def present(self, result: mixbn.Result) -> None:
        name = list(PARTS)[self.workspace.part]
        if name not in self._parts:
            self._parts[name] = PARTS[name](self.workspace)
            self._body.append(self._parts[name].layout)
        for other, part in self._parts.items():
            part.layout.visible = other == name
        self._parts[name].refresh()

    def _choose(self, event: Any) -> None:
        self.workspace.part = event.new
        with pn.io.hold():
            self.refresh()
