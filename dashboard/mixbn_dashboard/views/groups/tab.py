"""The Groups tab: the groups side by side, their differences, and classification."""

from typing import ClassVar

from mixbn_dashboard import kinds
from mixbn_dashboard.content.groups.side_by_side import unconverged
from mixbn_dashboard.markup import Html, empty
from mixbn_dashboard.views.groups import chains, classification, differences, side_by_side
from mixbn_dashboard.views.shared.downloads import DownloadsSection
from mixbn_dashboard.views.shared.tabbed import NO_DRAWS, TabbedView

_NO_GROUPS = (
    "These data have no groups",
    "Choose a group column on the Data tab, such as a stage of illness, a phase of treatment or "
    "the person. Or try the simulated cohort among the examples.",
)
_NO_RUN = "No networks yet", "Press Start to fit a network to each group."
_POOLED = "The groups are pooled", "Choose Coupled or Separate in the sidebar, and press Start."
_WARMING = "The chains are warming up", "This appears as soon as draws count."
_RUNNING = "The networks are being fitted", "This appears when the run ends or is paused."


class GroupsTab(TabbedView):
    title = "Groups"
    sections: ClassVar = {
        "Chains": chains.ChainsSection,
        "Networks": side_by_side.GroupNetworksSection,
        "Heatmaps": side_by_side.GroupHeatmapsSection,
        "Hypernetwork": side_by_side.HypernetworkSection,
        "Differences": differences.DifferencesSection,
        "Classification": classification.ClassificationSection,
        "Downloads": DownloadsSection,
    }

    def offered(self) -> list[str]:
        has_groups = self.workspace.data.groups
        if result := kinds.for_tab(self.workspace.result, self.title):
            keys = kinds.sections(result, self.title)
            return [key for key in keys if has_groups or key != "Classification"]
        return list(kinds.OF_GROUPS) if has_groups else []

    def message(self, is_empty: bool) -> Html:
        workspace = self.workspace
        if result := kinds.for_tab(workspace.result, self.title):
            if not is_empty:
                is_apart = workspace.sections.get(self.title) == "Classification"
                return unconverged(result) * (not is_apart)
            if not result.status.busy:
                return empty(*NO_DRAWS)
            return empty(*(_RUNNING if result.draws else _WARMING))
        if not workspace.data.groups:
            return empty(*_NO_GROUPS)
        return empty(*(_POOLED if workspace.settings.pooling == "pooled" else _NO_RUN)) * is_empty

    def has_report(self) -> bool:
        """Beside "No networks yet", the report on an earlier file would pass for this cohort's."""
        result = self.workspace.settled
        is_shown = kinds.for_tab(result, self.title)
        return bool(is_shown or (result and result.data is self.workspace.data))

    def source(self) -> object:
        return (result := self.workspace.result) and result.run_key
