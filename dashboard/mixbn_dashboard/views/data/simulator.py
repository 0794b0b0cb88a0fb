"""The form for simulating data from a known network."""

from functools import partial

import panel as pn

import mixbn
from mixbn_dashboard.forms import Form
from mixbn_dashboard.markup import fill
from mixbn_dashboard.parts import Text, View, heading, wide_card, wide_row
from mixbn_dashboard.workspace import Workspace

_SECTION_STARTS = {"network": "The true network", "rows": "The study", "missed": "The answers"}


class Simulator(View):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        edit = partial(workspace.submit, workspace.change_simulation)
        self._form = Form(mixbn.Simulation.declared(), edit)
        self.layout = wide_card(visible=False)

    def refresh(self) -> None:
        workspace = self.workspace
        self.layout.visible = workspace.simulating
        if not workspace.simulating or workspace.working:
            return
        if not self.layout.objects:
            self._build()
        if self.changed("widgets", workspace.finished):
            self._form.show(workspace.simulation.to_dict())
            unused = workspace.simulation.unused()
            for name, widget in self._form.widgets.items():
                widget.visible = name not in unused

    def _build(self) -> None:
        sections: list[pn.Column] = []
        for name in mixbn.Simulation.declared():
            if title := _SECTION_STARTS.get(name):
                label = Text(fill('<h2 class="section">{}</h2>', title), margin=(14, 0, 6, 0))
                sections.append(pn.Column(label, sizing_mode="stretch_width"))
            sections[-1].append(self._form.add(name))
        self.layout[:] = [
            heading("Simulate data", "their network is known, so Accuracy can judge a run on them"),
            wide_row(*sections, gap=24, margin=(0, 0, 10, 0)),
            pn.Row(
                self.button("Simulate", self.workspace.simulate, margin=0),
                self.button("Cancel", self.workspace.cancel, variant="text"),
            ),
        ]
