"""Any two groups, link by link."""

import panel as pn

import mixbn
from mixbn_dashboard import group_pictures, group_tables, kinds, networks
from mixbn_dashboard.forms import Form, labelled, select
from mixbn_dashboard.markup import explained, file_button, notes
from mixbn_dashboard.panels.part import Part
from mixbn_dashboard.parts import heading, wide_card, wide_row
from mixbn_dashboard.privacy import Names
from mixbn_dashboard.workspace import Workspace

_MOST_ROWS = 200
_FILE = "difference.csv"


class Differences(Part):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._pair: dict[str, str] = {}
        self._found: mixbn.Differences | None = None
        self._form = Form({}, lambda **choice: self._pair.update(choice))
        choices = [
            self._form.add(side, select(label, width=200, searchable=True))
            for side, label in (("first", "First group"), ("second", "Second group"))
        ]
        self._words, self._table, self._maps = self.canvas(), self.canvas(), self.canvas()
        title = heading(
            explained("[Differences](difference)"), "the second group's weight less the first's"
        )
        title.align = "center"
        self._details = pn.Column(
            wide_card(heading("Link by link", "the claimed differences come first"), self._table),
            wide_card(heading("In one group only", "the model's probability"), self._maps),
            sizing_mode="stretch_width",
        )
        self.layout = pn.Column(
            wide_card(wide_row(title, *choices, gap=10), self._words),
            self._details,
            sizing_mode="stretch_width",
        )

    def subject(self) -> mixbn.GroupedResult | None:
        result = self.workspace.settled
        return result if isinstance(result, mixbn.GroupedResult) else None

    def present(self, result: mixbn.GroupedResult) -> None:
        if not self._pair:
            names = kinds.group_names(result)
            first, second = (self.workspace.findings.compared or [(names[0], names[1])])[-1]
            self._pair = {"first": first, "second": second}
            self._form.show(self._pair, dict.fromkeys(self._pair, _choices(result)))
        first, second = self._pair.values()
        job = self.workspace.findings.compare(result, first, second) if first != second else None
        self._found = found = job.answer if job else None
        self._details.visible = found is not None
        if found is None:
            waiting = job.failure or "Resampling…" if job else "Choose two different groups."
            self._words.markup = notes([waiting], "lead")
            self.changed(str(self._words.name), None)  # So that the same pair is drawn again.
            return
        self.draw(self._words, self._summary, result, found)
        self.draw(self._table, _listing, result, found)
        self.draw(self._maps, self._heatmaps, result, found)

    def make_file(self, name: str) -> bytes:
        if name == _FILE and (found := self._found) is not None:
            table = networks.differences(found)
            named = table.assign(first=found.first, second=found.second)
            return mixbn.table_csv(named[["first", "second", *table]]).encode()
        return super().make_file(name)

    def _summary(self, result: mixbn.GroupedResult, found: mixbn.Differences) -> str:
        names = Names(result.data, identifiers=True)
        words = group_tables.difference_sentences(found, names)
        figure = self.figure("differences", group_pictures.difference_intervals(result, found))
        about = [found.method, "Blue: claimed. Grey: not claimed."] * found.can_claim
        numbers = f"<div>{figure}{group_tables.connectivity(found, names)}</div>"
        return f'<div class="split"><div>{words}{notes(about)}</div>{numbers}</div>'

    def _heatmaps(self, result: mixbn.GroupedResult, found: mixbn.Differences) -> str:
        return self.figure("in-one-group", group_pictures.difference_heatmaps(result, found))


def _choices(result: mixbn.GroupedResult) -> dict[str, str]:
    shown = labelled(map(Names(result.data, identifiers=True).group, result.groups))
    return dict(zip(shown, result.groups, strict=True))


def _listing(result: mixbn.GroupedResult, found: mixbn.Differences) -> str:
    listed = group_tables.differences(result, found, Names(result.data, True), _MOST_ROWS)
    button = file_button(_FILE, "Every link, as CSV", "outlined")
    return notes([group_tables.ABOUT_DIFFERENCES]) + f'<div class="tall">{listed}</div>{button}'
