"""The Network tab: findings first, and more behind a row of sub-tabs."""

from typing import ClassVar

from mixbn_dashboard import kinds
from mixbn_dashboard.markup import Html, empty, note
from mixbn_dashboard.views.network import compare, details, genes, overview, trust
from mixbn_dashboard.views.shared.downloads import DownloadsSection
from mixbn_dashboard.views.shared.tabbed import NO_DRAWS, TabbedView

_NO_RUN = "No network yet", "Press Start. The findings, a drawing and a report will appear here."
_RUNNING = "The network is being fitted", "The findings appear when the run ends or is paused."


class NetworkTab(TabbedView):
    title = "Network"
    sections: ClassVar = {
        "Findings": overview.OverviewSection,
        "Heatmaps": details.HeatmapsSection,
        "Links": details.LinksSection,
        "Strengths and loops": details.StrengthsSection,
        "What if": details.WhatIfSection,
        "Trust": trust.TrustSection,
        genes.EXPLORE: genes.ExploreSection,
        "Strongest edges": genes.StrongestSection,
        "Regulators": genes.RegulatorsSection,
        "Heatmap": genes.GeneHeatmapSection,
        "Compare runs": compare.CompareSection,
        "Downloads": DownloadsSection,
    }

    def offered(self) -> list[str]:
        settled = self.workspace.settled
        return kinds.sections(settled, self.title) if settled else []

    def message(self, is_empty: bool) -> Html:
        result = self.workspace.result
        if is_empty or not result:
            return empty(*(_NO_RUN if not result else _RUNNING if result.status.busy else NO_DRAWS))
        return note(kinds.of(result).unfinished * (not result.converged), "caution")

    def source(self) -> object:
        return (settled := self.workspace.settled) and settled.draws_key
