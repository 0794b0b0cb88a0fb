"""Each person's timelines and compliance."""

from typing import Any

import numpy as np
import pandas as pd
import panel_material_ui as pmui

import mixbn
from mixbn_dashboard.forms import Form, labelled, select
from mixbn_dashboard.markup import fill, notes
from mixbn_dashboard.parts import Text, View, figure_pane, heading, wide_card, wide_row
from mixbn_dashboard.plots.timelines import Timelines
from mixbn_dashboard.views.data.names import MOST_OFFERED
from mixbn_dashboard.workspace import Workspace

_LANES, _LANE_PIXELS = 10, 40
_MOST_PROMPTS, _MOST_PEOPLE = 2000, 1000
_HEADER = '<tr><th>Person</th><th class="number">Answered</th><th class="number">Pairs</th></tr>'
_PERSON = (
    '<tr><td class="person" title="{0}">{0}</td>'
    '<td class="number share" style="--share: {1}">{1}</td><td class="number">{2}</td></tr>'
)


class People(View):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._data: mixbn.Diary | None = None
        self._chosen: dict[str, Any] = {"person": None, "first": 0}
        self._form = Form({}, self._choose)
        selects = [
            self._form.add(name, select(label, width=width))
            for name, label, width in (("person", "Whose", 140), ("first", "Items shown", 130))
        ]
        self._find = pmui.TextInput(
            label="Find an item", size="small", width=160, margin=(7, 0), visible=False
        )
        self._find.param.watch(lambda _: self._choose(), "value")
        self._plot, self._cut, self._compliance = Timelines(), Text(), Text()
        self._pane = figure_pane(self._plot.figure, sizing_mode="stretch_width", height=300)
        title = heading("Timelines", "a line joins the prompts that follow each other directly")
        self._answered = wide_card(heading("Compliance"), self._compliance, max_width=310)
        self.layout = wide_row(
            wide_card(wide_row(title, *selects, self._find, gap=10), self._pane, self._cut),
            self._answered,
        )

    def refresh(self) -> None:
        data = self.workspace.data
        self._answered.visible = not data.is_experiment
        markup = self.computed("compliance", _compliance, data)
        if isinstance(markup, Exception):
            self._compliance.write('<p class="alert">{}</p>', markup)
        elif markup:
            self._compliance.object, self._data = markup, data
            self._offer_choices(data)
            self._choose()

    def _offer_choices(self, data: mixbn.Diary) -> None:
        people = labelled(map(str, data.compliance.index[:_MOST_PEOPLE]))
        count = len(data.roles.columns)
        self._find.visible = count > MOST_OFFERED
        count = _LANES if self._find.visible else count
        pages = {f"{at + 1} to {min(at + _LANES, count)}": at for at in range(0, count, _LANES)}
        choices: dict[str, dict[str, Any]] = {"person": people, "first": pages}
        for name, offered in choices.items():
            self._form.widgets[name].visible = len(offered) > 1
            if self._chosen[name] not in offered.values():
                self._chosen[name] = next(iter(offered.values()))
        self._form.show(self._chosen, choices)

    def _choose(self, **changes: Any) -> None:
        self._chosen |= changes
        if not (data := self._data):
            return
        first = self._chosen["first"]
        wanted = self._find.value.strip() if self._find.visible else ""
        found = np.flatnonzero(data.answers.columns.str.contains(wanted, case=False, regex=False))
        everyone = data.answers.iloc[
            :, found[first : first + _LANES] if len(found) else slice(_LANES)
        ]
        own = everyone[everyone.index.get_level_values("person") == self._chosen["person"]]
        shown = own.head(_MOST_PROMPTS)
        times, steps = (shown.index.get_level_values(level) for level in ("time", "step"))
        self._plot.figure.xaxis.axis_label = (
            "Day" if data.roles.day else "Time" if data.roles.time else "Prompt"
        )
        # Days may start afresh in each study period.
        if times.hasnans or not times.is_monotonic_increasing:
            times, self._plot.figure.xaxis.axis_label = pd.RangeIndex(len(shown)) + 1, "Prompt"
        elif times.dtype.kind == "M":
            self._plot.figure.xaxis.axis_label = None
        scales = np.array([everyone.min(), everyone.max()])
        self._plot.show(list(shown), times.values, steps.to_numpy(), shown.to_numpy(), scales)
        self._pane.height = _LANE_PIXELS * (shown.shape[1] + 1)
        cut = f"The first {_MOST_PROMPTS:,} of {len(own):,} prompts are shown."
        unknown = [] if len(found) else [f"No item has '{wanted}' in its name."]
        self._cut.object = notes([cut] * (len(own) > _MOST_PROMPTS) + unknown)


def _compliance(data: mixbn.Diary) -> str:
    people = data.compliance.sort_values("share", kind="stable")
    answered, due, complete = people[["answered", "due", "complete"]].sum()
    summary = f'<p class="lead"><b>{answered / due:.0%}</b> of prompts were answered.</p>'
    in_full = "all" if complete == answered else f"{complete:,} of them"
    counts = f"That is {answered:,} of about {due:,}, {in_full} in full."
    if len(people) == 1:
        return summary + notes([counts])
    rows = "".join(
        fill(_PERSON, person, f"{share:.0%}", f"{pairs:,}")
        for person, share, pairs in people[["share", "pairs"]].head(_MOST_PEOPLE).itertuples()
    )
    counts += f" Of the {len(people):,} people, those who answered least come first."
    return f'{summary}{notes([counts])}<div class="scroll"><table>{_HEADER}{rows}</table></div>'
