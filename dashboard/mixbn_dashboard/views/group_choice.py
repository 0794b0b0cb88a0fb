"""The one selector of the group that the tabs show."""

import panel as pn

from mixbn_dashboard.components.forms import Form, labelled, select
from mixbn_dashboard.content.groups.side_by_side import PAGE
from mixbn_dashboard.views.shared.view import View

_OF_ONE_GROUP = ("Convergence", "Network", "Accuracy")
_PAGED = ("Chains", "Networks", "Heatmaps")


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
