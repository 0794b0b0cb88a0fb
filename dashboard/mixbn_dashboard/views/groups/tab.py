"""The Groups tab: the groups side by side, their differences, and classification."""

import mixbn
from mixbn_dashboard import group_tables
from mixbn_dashboard.markup import empty
from mixbn_dashboard.panels.keep import Keep
from mixbn_dashboard.panels.part import Part
from mixbn_dashboard.panels.sub_tabs import NO_DRAWS, SubTabs
from mixbn_dashboard.views.groups.classification import Classification
from mixbn_dashboard.views.groups.differences import Differences
from mixbn_dashboard.views.groups.live import Live
from mixbn_dashboard.views.groups.side_by_side import Heatmaps, Hypernetwork, Networks

_PARTS: dict[str, type[Part]] = {
    "Chains": Live,
    "Networks": Networks,
    "Heatmaps": Heatmaps,
    "Hypernetwork": Hypernetwork,
    "Differences": Differences,
    "Classification": Classification,
    "Downloads": Keep,
}
_NO_GROUPS = (
    "These data have no groups",
    "Choose a group column on the Data tab, such as a stage of illness, a phase of treatment or "
    "the person. Or try the simulated cohort among the examples.",
)
_NO_RUN = "No networks yet", "Press Start to fit a network to each group."
_POOLED = "The groups are pooled", "Choose Coupled or Separate in the sidebar, and press Start."
_WARMING = "The chains are warming up", "This appears as soon as draws count."
_RUNNING = "The networks are being fitted", "This appears when the run ends or is paused."


class GroupsTab(SubTabs):
    title = "Groups"

    def offered(self) -> dict[str, type[Part]]:
        workspace, result = self.workspace, self.workspace.result
        parts = dict(_PARTS)
        if not isinstance(result, mixbn.GroupedResult):
            del parts["Downloads"]
            return parts if workspace.data.groups else {}
        if not result.coupled:
            del parts["Hypernetwork"]
        if not workspace.data.groups:
            del parts["Classification"]
        return parts

    def message(self, is_empty: bool) -> str:
        workspace, result = self.workspace, self.workspace.result
        if isinstance(result, mixbn.GroupedResult):
            if not is_empty:
                is_apart = workspace.parts.get(self.title) == "Classification"
                return "" if is_apart else group_tables.unconverged(result)
            if not result.status.busy:
                return empty(*NO_DRAWS)
            return empty(*(_RUNNING if result.draws else _WARMING))
        if not workspace.data.groups:
            return empty(*_NO_GROUPS)
        return empty(*(_POOLED if workspace.settings.pooling == "pooled" else _NO_RUN)) * is_empty

    def has_report(self) -> bool:
        """Beside "No networks yet", the report on an earlier file would pass for this cohort's."""
        result = self.workspace.settled
        is_shown = isinstance(result, mixbn.GroupedResult)
        return is_shown or bool(result and result.data is self.workspace.data)

    def source(self) -> object:
        result = self.workspace.result
        return result and result.problem
