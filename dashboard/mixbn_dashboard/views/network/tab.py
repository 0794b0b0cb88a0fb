"""The Network tab: findings first, and more behind a row of sub-tabs."""

import mixbn
from mixbn_dashboard import gene_pictures, kinds
from mixbn_dashboard.markup import empty, notes
from mixbn_dashboard.panels.keep import Keep
from mixbn_dashboard.panels.part import Part
from mixbn_dashboard.panels.sub_tabs import NO_DRAWS, SubTabs
from mixbn_dashboard.views.network import genes
from mixbn_dashboard.views.network.compare import Compare
from mixbn_dashboard.views.network.details import Heatmaps, Links, Strengths, WhatIf
from mixbn_dashboard.views.network.overview import Overview
from mixbn_dashboard.views.network.trust import Trust

_OF_ALL: dict[str, type[Part]] = {"Compare runs": Compare, "Downloads": Keep}
_OF_A_NETWORK: dict[str, type[Part]] = {
    "Findings": Overview,
    "Heatmaps": Heatmaps,
    "Links": Links,
    "Strengths and loops": Strengths,
    "What if": WhatIf,
    "Trust": Trust,
}
_OF_GENES: dict[str, type[Part]] = {
    genes.EXPLORE: genes.Explore,
    "Strongest edges": genes.Strongest,
    "Regulators": genes.Regulators,
}
_NO_RUN = "No network yet", "Press Start. The findings, a drawing and a report will appear here."
_RUNNING = "The network is being fitted", "The findings appear when the run ends or is paused."
_UNFINISHED = "The run is not finished: edges into some genes are missing, or may still change."


class NetworkTab(SubTabs):
    title = "Network"

    def offered(self) -> dict[str, type[Part]]:
        settled = self.workspace.settled
        if isinstance(settled, mixbn.TargetResult):
            heatmap = {"Heatmap": genes.Heatmap} if gene_pictures.has_heatmap(settled) else {}
            return {**_OF_GENES, **heatmap, **_OF_ALL}
        return _OF_A_NETWORK | _OF_ALL if settled else {}

    def message(self, is_empty: bool) -> str:
        result = self.workspace.result
        if is_empty:
            return empty(*(_NO_RUN if not result else _RUNNING if result.status.busy else NO_DRAWS))
        is_unfinished = isinstance(result, mixbn.TargetResult) and not result.converged
        return notes([_UNFINISHED] * is_unfinished, "caution")

    def source(self) -> object:
        return kinds.work_of(self.workspace.settled)
