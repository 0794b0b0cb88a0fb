"""The Data tab: what the columns are, and what becomes of the rows."""

import panel as pn

from mixbn_dashboard.parts import View, wide_row
from mixbn_dashboard.views.data.columns import Columns
from mixbn_dashboard.views.data.ledger import Ledger
from mixbn_dashboard.views.data.people import People
from mixbn_dashboard.views.data.preview import Preview
from mixbn_dashboard.views.data.question import QuestionCard
from mixbn_dashboard.views.data.simulator import Simulator
from mixbn_dashboard.workspace import Workspace


class DataTab(View):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._sections = [kind(workspace) for kind in (Columns, Ledger, People, Preview)]
        self._question, self._simulator = QuestionCard(workspace), Simulator(workspace)
        columns, ledger, people, preview = (section.layout for section in self._sections)
        self._data = pn.Column(
            wide_row(columns, ledger), people, preview, sizing_mode="stretch_width"
        )
        self.layout = pn.Column(
            self._question.layout, self._simulator.layout, self._data, sizing_mode="stretch_width"
        )

    def refresh(self) -> None:
        # Beside a question about one file, the columns of another would mislead.
        self._data.visible = not (self.workspace.question or self.workspace.simulating)
        for section in (self._question, self._simulator, *self._sections):
            section.refresh()
