"""Any two groups, link by link."""

from typing import Any

import mixbn
from mixbn_dashboard import kinds
from mixbn_dashboard.components.forms import Form, labelled, select
from mixbn_dashboard.components.layout import heading, wide_card, wide_column, wide_row
from mixbn_dashboard.content.groups.differences import ABOUT, Comparison
from mixbn_dashboard.markup import Html, div, file_button, fill, note, notes
from mixbn_dashboard.privacy import Names
from mixbn_dashboard.views.shared.section import Section
from mixbn_dashboard.workspace.jobs import answer

_MOST_ROWS = 200
_FILE = "difference.csv"


class DifferencesSection(Section):
    def build(self) -> object:
        self._pair: dict[str, str] = {}
        self._shown: Comparison | None = None
        self._form = Form({}, lambda **choice: self._pair.update(choice))
        choices = [
            self._form.add(side, select(label, width=200, searchable=True))
            for side, label in (("first", "First group"), ("second", "Second group"))
        ]
        self._words = self.bound(self._summary)
        about = "the second group's weight less the first's"
        title = heading("[Differences](difference)", about, align="center")
        listed = self.bound(_listing)
        maps = self.bound(lambda shown: self.figure("in-one-group", shown.heatmaps()))
        self._details = wide_column(
            wide_card(heading("Link by link", "the claimed differences come first"), listed),
            wide_card(heading("In one group only", "the model's probability"), maps),
        )
        return wide_column(wide_card(wide_row(title, *choices, gap=10), self._words), self._details)

    def subject(self) -> Any:
        return kinds.for_tab(self.workspace.settled, "Groups")

    def present(self, result: mixbn.GroupedResult) -> None:
        findings = self.workspace.findings
        if not self._pair:
            first, second = findings.compared[-1] if findings.compared else list(result.groups)[:2]
            self._pair = {"first": first, "second": second}
            shown = labelled(map(Names(result.data, identifiers=True).group, result.groups))
            choices = dict(zip(shown, result.groups, strict=True))
            self._form.show(self._pair, dict.fromkeys(self._pair, choices))
        first, second = self._pair.values()
        job = findings.compare(result, (first, second)) if first != second else None
        found = answer(job)
        if self.changed("comparison", result, found):
            self._shown = found and Comparison(result, found, Names(result.data, identifiers=True))
        self._details.visible = bool(self._shown)
        if self._shown:
            super().present(self._shown)
        else:
            waiting = job.failure or "Resampling…" if job else "Choose two different groups."
            self._words.display(note(waiting, "lead"))

    def make_file(self, name: str) -> bytes:
        if name == _FILE and (shown := self._shown):
            named = shown.rows.assign(first=shown.found.first, second=shown.found.second)
            return mixbn.table_csv(named[["first", "second", *shown.rows]]).encode()
        return super().make_file(name)

    def _summary(self, shown: Comparison) -> Html:
        about = [shown.found.method, "Blue: claimed. Grey: not claimed."] * shown.found.can_claim
        numbers = self.figure("differences", shown.intervals()) + shown.connectivity()
        words = shown.sentences() + notes(about)
        return div("split", fill("<div>{}</div><div>{}</div>", words, numbers))


def _listing(shown: Comparison) -> Html:
    button = file_button(_FILE, "Every link, as CSV", "outlined")
    return note(ABOUT) + div("tall", shown.listing(_MOST_ROWS)) + button
