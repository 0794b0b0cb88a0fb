"""The form for simulating data from a known network."""

from functools import partial

import panel as pn

import mixbn
from mixbn_dashboard.components.forms import Form
from mixbn_dashboard.components.layout import form_title, heading, wide_card, wide_column, wide_row
from mixbn_dashboard.views.shared.view import View

_SECTION_STARTS = {"network": "The true network", "rows": "The study", "missed": "The answers"}


class SimulatorCard(View):
    def build(self) -> object:
        edit = partial(self.workspace.submit, self.workspace.change_simulation)
        self._form = Form(mixbn.Simulation.declared(), edit)
        return wide_card(visible=False)

    def refresh(self) -> None:
        workspace = self.workspace
        self.layout.visible = workspace.simulating
        if not workspace.simulating or workspace.working:
            return
        if not self.layout.objects:
            self._add_fields()
        if self.changed("widgets", workspace.finished):
            self._form.show(workspace.simulation.to_dict())
            unused = workspace.simulation.unused()
            for name, widget in self._form.widgets.items():
                widget.visible = name not in unused

    def _add_fields(self) -> None:
        sections: list[pn.Column] = []
        for name in mixbn.Simulation.declared():
            if title := _SECTION_STARTS.get(name):
                sections.append(wide_column(form_title(title, margin=(14, 0, 6, 0))))
            sections[-1].append(self._form.add(name))
        self.layout[:] = [
            heading("Simulate data", "their network is known, so Accuracy can judge a run on them"),
            wide_row(*sections, gap=24, margin=(0, 0, 10, 0)),
            pn.Row(
                self.button("Simulate", self.workspace.simulate, margin=0),
                self.button("Cancel", self.workspace.cancel, variant="text"),
            ),
        ]
