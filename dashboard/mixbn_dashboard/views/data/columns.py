"""The role of each column, how the file is read, and how its answers are prepared."""

from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

import mixbn
from mixbn_dashboard.forms import Form, labelled, select
from mixbn_dashboard.parts import View, heading, wide_card, wide_row
from mixbn_dashboard.widgets import Picker
from mixbn_dashboard.workspace import GUESS_AGAIN, ROLES, Workspace

NO_SUCH_COLUMN = {"No such column": mixbn.NO_COLUMN}
_FILE_OPTIONS = [name for name in mixbn.Reading.declared() if name not in GUESS_AGAIN]


class Columns(View):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        declared = mixbn.Reading.declared()
        self._reading = Form(declared, partial(workspace.submit, workspace.change_reading))
        self._preparation = Form(
            mixbn.Preparation.declared(), partial(workspace.submit, workspace.change_settings)
        )
        roles = [self._reading.add(role, select(declared[role].label)) for role in ROLES]
        self._picker = self._reading.add("items", Picker())
        self._file_options = pn.Column(sizing_mode="stretch_width", visible=False)
        self._unfolded = pmui.Switch(label="File options", size="small", margin=(8, 0, 0, 6))
        self._unfolded.param.watch(self._unfold, "value")
        again = partial(workspace.change_reading, **GUESS_AGAIN)
        trend, rhythm, *others = map(self._preparation.add, mixbn.Preparation.declared())
        self.layout = wide_card(
            wide_row(
                heading("Columns", "guessed from the file; change what is wrong"),
                self.button("Guess again", again, variant="text"),
            ),
            wide_row(*roles[:3], gap=10),
            wide_row(*roles[3:], gap=10),
            _subheading("Items", "the network is built from these; shift-click ticks a range"),
            self._picker,
            _subheading("Preparation", "what is done to the answers before the fit"),
            wide_row(trend, *others, gap=10),
            wide_row(rhythm, self._unfolded, margin=(0, 0, 0, 6)),
            self._file_options,
        )

    def refresh(self) -> None:
        workspace, data = self.workspace, self.workspace.data
        if self.changed("file", data.name, repr(data.sheets), repr(_given(data))):
            self._unfolded.value |= len(data.sheets) > 1 or bool(_given(data))
        state = workspace.finished, data, self._unfolded.value
        if not workspace.working and self.changed("widgets", *state):
            self._show(data)

    def _show(self, data: mixbn.Diary) -> None:
        columns = list(data.table.columns)
        roles = {role: getattr(data.roles, role) or mixbn.NO_COLUMN for role in ROLES}
        free = [name for name in columns if name not in roles.values() or name in data.roles.items]
        self._picker.param.update(options=free, hints=dict(data.labels))
        choices = dict.fromkeys(ROLES, NO_SUCH_COLUMN | labelled(columns))
        sheet = data.reading.sheet
        sheets = {"Guess": None} | labelled([*data.sheets, *filter(None, [sheet])])
        values = data.reading.to_dict() | roles | {"items": list(data.roles.items)}
        self._reading.show(values, choices | {"sheet": sheets})
        self._preparation.show(self.workspace.settings.to_dict())
        if "sheet" in self._reading.widgets:
            self._reading.widgets["sheet"].visible = len(data.sheets) > 1

    def _unfold(self, event: Any) -> None:
        self._file_options.visible = event.new
        if not self._file_options.objects:
            add = self._reading.add
            fields = [add(name) for name in _FILE_OPTIONS if name != "sheet"]
            rows = [wide_row(*fields[at : at + 2], gap=10) for at in range(0, len(fields), 2)]
            self._file_options[:] = [add("sheet", select("Sheet")), *rows]


def _given(data: mixbn.Diary) -> list[str]:
    """The file options that are not left to a guess."""
    reading = data.reading
    return [name for name in _FILE_OPTIONS if getattr(reading, name) != reading.param[name].default]


def _subheading(title: str, explanation: str) -> Any:
    text = heading(title, explanation)
    text.margin = (12, 0, 6, 0)
    return text
