"""The one selector of the group that the tabs show."""

import panel as pn

from mixbn_dashboard import kinds
from mixbn_dashboard.forms import Form, labelled, select
from mixbn_dashboard.group_pictures import PAGE
from mixbn_dashboard.parts import View
from mixbn_dashboard.workspace import Workspace

_OF_ONE_GROUP = ("Convergence", "Network", "Accuracy")
_PAGED = ("Chains", "Networks", "Heatmaps")


class GroupChoice(View):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._form = Form({}, lambda group: workspace.findings.choose(group))
        self.layout = pn.Column(width=210, margin=(14, 4, 0, 8), visible=False)

    def refresh(self) -> None:
        result, tab = self.workspace.result, self.workspace.tab
        names, chosen = kinds.group_names(result), self.workspace.findings.group
        part = self.workspace.parts.get("Groups", _PAGED[0])
        has_pages = tab == "Groups" and part in _PAGED and len(names) > PAGE
        self.layout.visible = bool(names) and (tab in _OF_ONE_GROUP or has_pages)
        if self.changed("choice", result and result.problem, chosen) and names:
            if not self.layout.objects:
                self.layout.append(self._form.add("group", select("Shown group", searchable=True)))
            shown = chosen if chosen in names else names[0]
            self._form.show({"group": shown}, {"group": labelled(names)})
