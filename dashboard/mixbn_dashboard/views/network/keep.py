"""Everything that can be downloaded, and the command that repeats the analysis."""

from collections.abc import Iterable

import panel as pn

import mixbn
from mixbn_dashboard import exports, report
from mixbn_dashboard.figures.files import to_file
from mixbn_dashboard.markup import Safe, file_button, fill, notes, table
from mixbn_dashboard.parts import heading, wide_card, wide_row
from mixbn_dashboard.views.network.part import Part, format_buttons
from mixbn_dashboard.workspace import Workspace

_REPORT = (
    "One file to print or send: a first page for the patient, then figures, diagnostics and "
    "methods. It names no person and no data file."
)
_WHERE = "Run it in the folder that holds the data. It writes the report and tables to 'results'."


class Keep(Part):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        files, self._figures, self._command, self._methods = (self.canvas() for _ in range(4))
        listed = [(exports.REPORT, "Report", _REPORT)]
        listed += [(name, file.label, file.about) for name, file in exports.FILES.items()]
        files.markup = _plain(
            [(file_button(name, label, "outlined"), about) for name, label, about in listed]
        )
        self.layout = pn.Column(
            wide_row(
                wide_card(heading("Files", "made on this computer"), files),
                wide_card(heading("Figures", "as in the report"), self._figures, max_width=420),
            ),
            wide_card(heading("Repeat this analysis", "in a terminal"), self._command),
            wide_card(heading("Methods", "a paragraph for a paper"), self._methods),
            sizing_mode="stretch_width",
        )

    def present(self, result: mixbn.Result) -> None:
        if self.changed("texts", result):
            rows = [(_title(name), Safe(format_buttons(name))) for name in report.figures(result)]
            self._figures.markup = _plain(rows)
            self._command.markup = fill("<pre>{}</pre>", mixbn.command(result)) + notes([_WHERE])
            self._methods.markup = fill("<p>{}</p>", mixbn.methods(result))

    def make_file(self, name: str) -> bytes:
        (stem, _, kind), result = name.rpartition("."), self.workspace.settled
        if result and name not in exports.FILES and (make := report.figures(result).get(stem)):
            return to_file(make(), kind)
        return super().make_file(name)


def _plain(rows: Iterable[tuple[str, str]]) -> str:
    return f'<div class="facts">{table(("", ""), rows)}</div>'


def _title(name: str) -> str:
    words = name.replace("-lag-0", ", same time").replace("-lag-1", ", next prompt")
    return words.replace("trace-", "trace of ").replace("-", " ").capitalize()
