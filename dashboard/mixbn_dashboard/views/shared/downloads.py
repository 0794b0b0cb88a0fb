"""Everything that can be downloaded, and the command that repeats the analysis."""

from typing import Any

import mixbn
from mixbn_dashboard import kinds, report
from mixbn_dashboard.components.forms import switch
from mixbn_dashboard.components.layout import Text, heading, wide_card, wide_column, wide_row
from mixbn_dashboard.content import exports
from mixbn_dashboard.figures.files import FORMATS, to_file
from mixbn_dashboard.markup import div, file_button, fill, note, table
from mixbn_dashboard.privacy import Names
from mixbn_dashboard.views.shared.section import Section, format_buttons

_REPORT = "One file to print or send: the findings, then figures, diagnostics and methods."
_PRIVACY = {
    False: "The report, figures, command and methods name no person and no data file.",
    True: "The report, figures, command and methods may now name people and data files.",
}
_NUMBERED = " These groups are people, so they are numbered there in their order."
_ALWAYS = " The saved analysis and the tables always keep the names."
_WHERE = "Run it in the folder that holds the data. It writes the report and tables to 'results'."
_STAND_IN = " Put the name of your data in place of DATA."


class DownloadsSection(Section):
    def build(self) -> object:
        self._files, self._figures = self.canvas(), self.canvas()
        self._command, self._methods = self.canvas(), self.canvas()
        self._privacy = Text(align="center")
        self._switch = switch(label="Include identifiers", width=190, margin=(0, 0, 0, 6))
        self._switch.value = self.workspace.identifiers
        self._switch.param.watch(self._switched, "value")
        files = wide_card(heading("Files", "to keep or to share"), self._files)
        drawn = wide_card(heading("Figures", "for a paper or a talk"), self._figures, max_width=420)
        return wide_column(
            wide_card(wide_row(self._switch, self._privacy)),
            wide_row(files, drawn),
            wide_card(heading("Repeat this analysis", "in a terminal"), self._command),
            wide_card(heading("Methods", "a paragraph for a paper"), self._methods),
        )

    def present(self, result: mixbn.AnyResult) -> None:
        identifiers = self.workspace.identifiers
        if not self.changed("texts", result, identifiers):
            return
        names, self._switch.value = Names(result.data, identifiers), identifiers
        privacy = _PRIVACY[identifiers] + _NUMBERED * names.numbers_groups + _ALWAYS
        self._privacy.display(note(privacy))
        listed = [(exports.REPORT, "Report", _REPORT)]
        listed += [(name, file.label, file.about) for name, file in kinds.files(result).items()]
        files = [(file_button(name, label, "outlined"), about) for name, label, about in listed]
        figures = [(own.title, format_buttons(own.name)) for own in report.figures(result).values()]
        self._files.display(div("facts", table(("", ""), files)))
        self._figures.display(div("tall", div("facts", table(("", ""), figures))))
        where = note(_WHERE + _STAND_IN * (not identifiers))
        self._command.display(fill("<pre>{}</pre>", names.command(result)) + where)
        self._methods.display(fill("<p>{}</p>", names.methods(result)))

    def make_file(self, name: str) -> bytes:
        (stem, _, kind), result = name.rpartition("."), self.workspace.settled
        if result and kind in FORMATS:
            return to_file(report.figures(result, self.workspace.identifiers)[stem](), kind)
        return super().make_file(name)

    def _switched(self, event: Any) -> None:
        self.workspace.identifiers = event.new
