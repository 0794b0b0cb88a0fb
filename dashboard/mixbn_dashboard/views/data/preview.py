"""The first rows of the file, under the role of each column."""

import pandas as pd

import mixbn
from mixbn_dashboard.markup import fill, notes
from mixbn_dashboard.parts import Text, View, heading, wide_card
from mixbn_dashboard.workspace import ROLES, Workspace

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 8, 100, 80


class Preview(View):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._table = Text(margin=(6, 0, 0, 0))
        self.layout = wide_card(heading("Preview", "the first rows, as read"), self._table)

    def refresh(self) -> None:
        if self.changed("table", self.workspace.data):
            self._table.object = _first_rows(self.workspace.data)


def _first_rows(data: mixbn.Diary) -> str:
    declared, table = mixbn.Reading.declared(), data.table
    roles = dict.fromkeys(data.roles.items, "Item")
    roles |= dict.fromkeys(data.roles.regulators, "Regulator")
    roles |= dict.fromkeys(data.roles.covariates, "Covariate")
    roles |= {getattr(data.roles, role): declared[role].label for role in (*ROLES, "group")}
    corner = table.iloc[:_MOST_ROWS, :_MOST_COLUMNS]
    header = "".join(
        fill('<th title="{0}"><small>{1}</small>{0}</th>', name, roles.get(str(name), ""))
        for name in corner
    )
    rows = "".join(
        f"<tr>{''.join(fill('<td>{}</td>', _cell(cell)) for cell in row)}</tr>"
        for row in corner.itertuples(index=False)
    )
    cut = f"The first {_MOST_COLUMNS} of {table.shape[1]:,} columns are shown."
    return (
        f'<div class="scroll"><table><tr>{header}</tr>{rows}</table></div>'
        f"{notes([cut] if table.shape[1] > _MOST_COLUMNS else [])}"
    )


def _cell(cell: object) -> str:
    if pd.isna(cell):
        return ""
    return f"{cell:.12g}" if isinstance(cell, float) else str(cell)[:_LONGEST_CELL]
