"""The role of each column, how the file is read, and how its answers are prepared."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

import mixbn
from mixbn_dashboard.components.forms import Form, labelled, select
from mixbn_dashboard.components.layout import Text, heading, wide_card, wide_column, wide_row
from mixbn_dashboard.components.widgets import Picker
from mixbn_dashboard.markup import comma_separated, note, with_commas
from mixbn_dashboard.views.shared.view import View
from mixbn_dashboard.workspace.inputs import ADJUSTMENTS, GUESS_AGAIN, ROLES, not_default

NO_SUCH_COLUMN = {"Not in the file": mixbn.NO_COLUMN}
_BUILT_IN = ("daily_cycle", "elapsed_time")
_PREDICTORS = ("covariates", *_BUILT_IN, "regulators")
_ELSEWHERE = (*GUESS_AGAIN, *_PREDICTORS, "group", "genes_in_rows", "min_answered")
_FILE_OPTIONS = [name for name in mixbn.Reading.declared() if name not in _ELSEWHERE]
_FOR_EXPERIMENTS = ("centre", "resample")
_GENES_OFFERED = 20
_subheading = partial(heading, margin=(12, 0, 6, 0))
MOST_OFFERED = 500
"""No widget lists more columns than this."""
_FIELD = {"rows": 2, "size": "small", "sizing_mode": "stretch_width", "margin": (10, 0, 4, 0)}


class ColumnsCard(View):
    def build(self) -> object:
        workspace, declared = self.workspace, mixbn.Reading.declared()
        self._edit = partial(workspace.submit, workspace.change_reading)
        self._reading = Form(declared, self._edit)
        prepare = partial(workspace.submit, workspace.change_settings)
        self._preparation = Form(mixbn.Preparation.declared(), prepare)
        roles = [self._reading.add(role, select(declared[role].label)) for role in ROLES]
        group = self._reading.add("group", select("Group", declared["group"].doc))
        self._picker = self._reading.add("items", Picker())
        self._many = Text(visible=False)
        self._lists: dict[str, _NameList] = {}
        self._typed_items = self._name_list("items", "Only these items", "A name on each line")
        self._adjustments = _Collapsible("Change the adjustments", self._adjustment_fields)
        self._predictors = _Collapsible("Covariates and regulators", self._predictor_fields)
        self._file_options = _Collapsible("File options", self._file_fields)
        self._experiments = _Collapsible("Experiments", self._experiment_fields)
        self._folds = self._predictors, self._file_options, self._experiments
        again = partial(workspace.change_reading, **GUESS_AGAIN)
        usual = map(self._preparation.add, ("transform", "missing"))
        fewest = self._reading.add("min_answered")
        self._adjustments.switch.param.update(sizing_mode="stretch_width", align="center", margin=0)
        return wide_card(
            wide_row(
                heading("Columns", "guessed from the file; change what is wrong"),
                self.button("Guess again", again, variant="text"),
            ),
            wide_row(*roles[:3], gap=10),
            wide_row(*roles[3:], group, gap=10),
            _subheading("Items", "the network is built from these; shift-click ticks a range"),
            self._picker,
            self._many,
            self._typed_items,
            _subheading("Preparation", "what is done to the answers before the fit"),
            wide_row(*usual, gap=10),
            wide_row(self._adjustments.switch, fewest, gap=10, margin=(0, 0, 0, 6)),
            self._adjustments.layout,
            _subheading("More", "few diaries need these"),
            pn.FlexBox(*(fold.switch for fold in self._folds), margin=(0, 0, 0, 6)),
            *(fold.layout for fold in self._folds),
        )

    def refresh(self) -> None:
        workspace, data = self.workspace, self.workspace.data
        given = not_default(data.reading, _FILE_OPTIONS), not_default(data.reading, _PREDICTORS)
        if self.changed("file", data.name, repr(data.sheets), repr(given)):
            self._file_options.switch.value |= len(data.sheets) > 1 or bool(given[0])
            self._predictors.switch.value |= bool(given[1])
        if self.changed("experiment", data, workspace.settings):
            self._experiments.switch.value |= _may_be_experiment(data, workspace.settings)
        if self.changed("adjustments", repr(workspace.adjustments_off)):
            self._adjustments.switch.value |= bool(workspace.adjustments_off)
        folds = (len(fold.layout) for fold in (self._adjustments, *self._folds))
        if not workspace.working and self.changed("widgets", workspace.finished, data, *folds):
            self._show(data)

    def _show(self, data: mixbn.Diary) -> None:
        columns, items = data.table.columns.tolist(), list(data.roles.items)
        roles = {role: getattr(data.roles, role) or mixbn.NO_COLUMN for role in ROLES}
        if is_wide := len(columns) > MOST_OFFERED:
            genes = set(items[_GENES_OFFERED:])
            others = [name for name in columns if name not in genes][:MOST_OFFERED]
            named = dict.fromkeys([*others, *filter(None, [data.roles.group]), *roles.values()])
            columns = [name for name in named if name != mixbn.NO_COLUMN]
        keys = {*roles.values(), data.roles.group}
        free = [name for name in columns if name not in keys or name in data.roles.items]
        offered = [] if is_wide else [name for name in free if name not in data.roles.covariates]
        self._picker.param.update(options=offered, hints=dict(data.labels), visible=not is_wide)
        self._many.visible = self._typed_items.visible = is_wide
        self._many.display(note(f"{len(items):,} items: {', '.join(items[:6])}, …"))
        offers = {"covariates": [] if is_wide else free, "regulators": items}
        for name, listed in self._lists.items():
            listed.show(getattr(data.reading, name), offers.get(name, ()))
        choices: dict[str, Any] = dict.fromkeys(ROLES, NO_SUCH_COLUMN | labelled(columns))
        sheet = data.reading.sheet
        choices["sheet"] = {"Guess": None} | labelled([*data.sheets, *filter(None, [sheet])])
        choices["group"] = {"No groups": None} | labelled(columns)
        shown = {"items": [] if is_wide else items, "group": data.roles.group}
        self._reading.show(data.reading.to_dict() | roles | shown, choices)
        self._preparation.show(self.workspace.settings.to_dict())
        if "sheet" in self._reading.widgets:
            self._reading.widgets["sheet"].visible = len(data.sheets) > 1

    def _name_list(self, option: str, label: str, example: str) -> Any:
        self._lists[option] = _NameList(label, example, lambda names: self._edit(**{option: names}))
        return self._lists[option].layout

    def _adjustment_fields(self) -> list[Any]:
        fields = list(map(self._preparation.add, ADJUSTMENTS))
        switches = [field for field in fields if isinstance(field, pmui.Switch)]
        for each in switches:
            each.param.update(sizing_mode=None, width=None, margin=(4, 16, 4, 0))
        title = "[Adjustments](adjustments)"
        return [
            _subheading(title, "they keep rhythms and odd prompts from passing for links"),
            wide_row(*(field for field in fields if field not in switches), gap=10),
            pn.FlexBox(*switches, margin=(0, 0, 0, 6)),
        ]

    def _predictor_fields(self) -> list[Any]:
        label = "Covariates; write dose:sleep to let dose act only on sleep"
        return [
            _subheading("Covariates", "they act on items at the same time; nothing acts on them"),
            self._name_list("covariates", label, "dose, event"),
            wide_row(*map(self._reading.add, _BUILT_IN), margin=(0, 0, 0, 6)),
            _subheading("Regulators", "only these predict the next time point; none means all"),
            self._name_list("regulators", "Regulators, as a pasted list", "A name on each line"),
        ]

    def _experiment_fields(self) -> list[Any]:
        fields = map(self._preparation.add, _FOR_EXPERIMENTS)
        return [
            _subheading("Experiments", "time courses of genes, and their replicates"),
            wide_row(self._reading.add("genes_in_rows"), *fields, gap=10, margin=(0, 0, 0, 6)),
        ]

    def _file_fields(self) -> list[Any]:
        add = self._reading.add
        fields = [add(name) for name in _FILE_OPTIONS if name != "sheet"]
        rows = [wide_row(*fields[at : at + 2], gap=10) for at in range(0, len(fields), 2)]
        title = _subheading("File options", "for a file that was not read as it was meant")
        return [title, add("sheet", select("Sheet")), *rows]


class _Collapsible:
    """Fields behind a switch, made when they are first shown."""

    def __init__(self, label: str, make: Callable[[], list[Any]]) -> None:
        self._make = make
        self.layout = wide_column(visible=False)
        self.switch = pmui.Switch(label=label, size="small", margin=(4, 16, 4, 0))
        self.switch.param.watch(self._unfold, "value")

    def _unfold(self, event: Any) -> None:
        self.layout.visible = event.new
        if not self.layout.objects:
            self.layout[:] = self._make()


def _may_be_experiment(data: mixbn.Diary, settings: mixbn.Settings) -> bool:
    return data.is_experiment or bool(data.hints or not_default(settings, _FOR_EXPERIMENTS))


class _NameList:
    """Ticks and text show the same list. Among thousands of columns there is only the text."""

    def __init__(self, label: str, example: str, on_edit: Callable[[list[str]], None]) -> None:
        self._on_edit, self._unlisted = on_edit, list[str]()
        self._form = Form({}, self._edited)
        self._picker = self._form.add("ticked", Picker(least=0))
        text = pmui.TextAreaInput(label=label, placeholder=example, **_FIELD)
        self._form.add("text", text)
        self.layout = wide_column(self._picker, text)

    def show(self, names: Sequence[str], offered: Sequence[str] = ()) -> None:
        offered = offered if len(offered) <= MOST_OFFERED else ()
        self._picker.param.update(options=list(offered), visible=bool(offered))
        self._unlisted = [name for name in names if name not in offered]
        text = with_commas(names)
        self._form.show({"ticked": [name for name in names if name in offered], "text": text})

    def _edited(self, **change: Any) -> None:
        if "ticked" in change:
            self._on_edit([*change["ticked"], *self._unlisted])
        else:
            lines = re.split(r"[\r\n\t]+", change["text"])
            self._on_edit([name for line in lines for name in comma_separated(line)])
