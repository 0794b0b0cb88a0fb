"""Everything that can be downloaded, and the command that repeats the analysis."""

import re
from collections.abc import Iterable
from typing import Any

import panel as pn
import panel_material_ui as pmui

import mixbn
from mixbn_dashboard import exports, networks, report
from mixbn_dashboard.figures.files import FORMATS, to_file
from mixbn_dashboard.markup import Safe, file_button, fill, notes, table
from mixbn_dashboard.panels.part import Part, format_buttons
from mixbn_dashboard.parts import Text, heading, wide_card, wide_row
from mixbn_dashboard.privacy import Names
from mixbn_dashboard.workspace import Workspace

_REPORT = "One file to print or send: the findings, then figures, diagnostics and methods."
_PRIVACY = {
    False: "The report, figures, command and methods name no person and no data file.",
    True: "The report, figures, command and methods may now name people and data files.",
}
_NUMBERED = " These groups are people, so they are numbered there in their order."
_ALWAYS = " The saved analysis and the tables always keep the names."
_WHERE = "Run it in the folder that holds the data. It writes the report and tables to 'results'."
_STAND_IN = " Put the name of your data in place of DATA."
_PLAIN = {
    r"^networks\b": "networks side by side",
    "^network(?= |$)": "networks together",
    "^network-": "",
    "^trace-": "trace of ",
    "^(probability|weight)-": r"\1, ",
    **{rf"\b{name}\b": title for name, title in networks.TITLES.items()},
}
"""From a figure's name to its title, step by step."""


class Keep(Part):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._files, self._figures = self.canvas(), self.canvas()
        self._command, self._methods, self._privacy = self.canvas(), self.canvas(), Text()
        self._identifiers = pmui.Switch(
            label="Include identifiers",
            value=workspace.identifiers,
            size="small",
            width=190,
            margin=(0, 0, 0, 6),
            align="center",
        )
        self._identifiers.param.watch(self._switch, "value")
        self._privacy.align = "center"
        self.layout = pn.Column(
            wide_card(wide_row(self._identifiers, self._privacy)),
            wide_row(
                wide_card(heading("Files", "to keep or to share"), self._files),
                wide_card(
                    heading("Figures", "for a paper or a talk"), self._figures, max_width=420
                ),
            ),
            wide_card(heading("Repeat this analysis", "in a terminal"), self._command),
            wide_card(heading("Methods", "a paragraph for a paper"), self._methods),
            sizing_mode="stretch_width",
        )

    def present(self, result: mixbn.AnyResult) -> None:
        identifiers = self.workspace.identifiers
        if not self.changed("texts", result, identifiers):
            return
        names, self._identifiers.value = Names(result.data, identifiers), identifiers
        privacy = _PRIVACY[identifiers] + _NUMBERED * names.numbers_groups + _ALWAYS
        self._privacy.object = notes([privacy])
        listed = [(exports.REPORT, "Report", _REPORT)]
        listed += [(name, file.label, file.about) for name, file in exports.files(result).items()]
        self._files.markup = _plain(
            (file_button(name, label, "outlined"), about) for name, label, about in listed
        )
        rows = [(_title(name), Safe(format_buttons(name))) for name in report.figures(result)]
        self._figures.markup = f'<div class="tall">{_plain(rows)}</div>'
        where = notes([_WHERE + _STAND_IN * (not identifiers)])
        self._command.markup = fill("<pre>{}</pre>", names.command(result)) + where
        self._methods.markup = fill("<p>{}</p>", names.methods(result))

    def make_file(self, name: str) -> bytes:
        (stem, _, kind), result = name.rpartition("."), self.workspace.settled
        if result and kind in FORMATS:
            return to_file(report.figures(result, self.workspace.identifiers)[stem](), kind)
        return super().make_file(name)

    def _switch(self, event: Any) -> None:
        self.workspace.identifiers = event.new


def _plain(rows: Iterable[tuple[str, str]]) -> str:
    return f'<div class="facts">{table(("", ""), rows)}</div>'


def _title(name: str) -> str:
    words = re.sub(r"-(\d+)$", r" (\1)", name)
    for pattern, plain in _PLAIN.items():
        words = re.sub(pattern, plain, words)
    return words.replace("-", " ").capitalize()
