"""The first rows of the file, under the role of each column."""

import pandas as pd

import mixbn
from mixbn_dashboard.components.layout import Text, heading, wide_card
from mixbn_dashboard.markup import Html, div, fill, joined, note
from mixbn_dashboard.views.shared.view import View
from mixbn_dashboard.workspace.inputs import ROLES

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 8, 100, 80


class PreviewCard(View):
    def build(self) -> object:
        self._table = Text(margin=(6, 0, 0, 0))
        return wide_card(heading("Preview", "the first rows, as read"), self._table)

    def refresh(self) -> None:
        if self.changed("table", self.workspace.data):
            self._table.display(_first_rows(self.workspace.data))


def _first_rows(data: mixbn.Diary) -> Html:
    declared, table = mixbn.Reading.declared(), data.table
    roles = dict.fromkeys(data.roles.items, "Item")
    roles |= dict.fromkeys(data.roles.regulators, "Regulator")
    roles |= dict.fromkeys(data.roles.covariates, "Covariate")
    roles |= {getattr(data.roles, role): declared[role].label for role in (*ROLES, "group")}
    corner = table.iloc[:_MOST_ROWS, :_MOST_COLUMNS]
    th = '<th title="{0}"><small>{1}</small>{0}</th>'
    header = [fill(th, name, roles.get(str(name), "")) for name in corner]
    body = ([fill("<td>{}</td>", _cell(cell)) for cell in row] for row in corner.itertuples(False))
    lines = joined(fill("<tr>{}</tr>", joined(cells)) for cells in (header, *body))
    cut = f"The first {_MOST_COLUMNS} of {table.shape[1]:,} columns are shown."
    is_cut = table.shape[1] > _MOST_COLUMNS
    return div("scroll", fill("<table>{}</table>", lines)) + note(cut * is_cut)


def _cell(cell: object) -> str:
    if pd.isna(cell):
        return ""
    return f"{cell:.12g}" if isinstance(cell, float) else str(cell)[:_LONGEST_CELL]
