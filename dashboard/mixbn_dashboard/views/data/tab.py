"""The Data tab: what the columns are, and what becomes of the rows."""

from mixbn_dashboard.components.layout import wide_column, wide_row
from mixbn_dashboard.views.data.columns import ColumnsCard
from mixbn_dashboard.views.data.ledger import LedgerCard
from mixbn_dashboard.views.data.people import PeopleCard
from mixbn_dashboard.views.data.preview import PreviewCard
from mixbn_dashboard.views.data.question import QuestionCard
from mixbn_dashboard.views.data.simulator import SimulatorCard
from mixbn_dashboard.views.shared.view import View


class DataTab(View):
    def build(self) -> object:
        cards = QuestionCard, SimulatorCard, ColumnsCard, LedgerCard, PeopleCard, PreviewCard
        self._cards = [make(self.workspace) for make in cards]
        question, simulator, columns, ledger, *below = (own.layout for own in self._cards)
        self._data = wide_column(wide_row(columns, ledger), *below)
        return wide_column(question, simulator, self._data)

    def refresh(self) -> None:
        # Beside a question about one file, the columns of another would mislead.
        self._data.visible = not (self.workspace.question or self.workspace.simulating)
        for own in self._cards:
            own.refresh()
