"""Each person's timelines and compliance."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import mixbn
from mixbn_dashboard.arrays import Bools, Floats
from mixbn_dashboard.components.forms import Form, labelled, select, text_input
from mixbn_dashboard.components.layout import Text, heading, wide_card, wide_row
from mixbn_dashboard.content import rows
from mixbn_dashboard.live_plots.timelines import BASELINE_KEY, FAR_KEY, Timelines
from mixbn_dashboard.markup import Html, bold, div, explained, fill, joined, note, notes
from mixbn_dashboard.views.data.columns import MOST_OFFERED
from mixbn_dashboard.views.shared.view import View
from mixbn_dashboard.workspace.jobs import BackgroundJob, answer, is_running

_LANES, _LANE_PIXELS = 10, 40
_MOST_PROMPTS, _MOST_PEOPLE, _MOST_ANSWERS = 2000, 1000, 20_000_000
_KEY = '<span class="key"><b style="color: {}">{}</b> {}</span>'
_TABLE = (
    '<table><tr><th>Person</th><th class="number">Answered</th>'
    '<th class="number">Full pairs</th></tr>{}</table>'
)
_PERSON = (
    '<tr><td class="person" title="{0}">{0}</td>'
    '<td class="number share" style="--share: {1}">{1}</td><td class="number">{2}</td></tr>'
)


class _BaselineSearch:
    """One search at a time, as each copies the data and cannot be stopped."""

    def __init__(self) -> None:
        self._job: BackgroundJob | None = None
        self._data: mixbn.Diary | None = None
        self._options: dict[str, Any] = {}

    def found(self, data: mixbn.Diary, settings: mixbn.Settings) -> mixbn.Baselines | None:
        """None until they are known, and if the data cannot be prepared: the ledger says why."""
        # An experiment keeps its time course, and a huge table would be prepared twice at once.
        if data.is_experiment or data.rows_read * len(data.roles.items) > _MOST_ANSWERS:
            return None
        options = {name: getattr(settings, name) for name in mixbn.Preparation.declared()}
        if self._job and data is self._data and options == self._options:
            found: mixbn.Baselines | None = answer(self._job)
            return found
        if not is_running(self._job):
            self._data, self._options = data, options
            self._job = BackgroundJob(lambda progress: mixbn.baselines(data, settings))
        return None


class PeopleCard(View):
    def build(self) -> object:
        self._data: mixbn.Diary | None = None
        self._search = _BaselineSearch()
        self._found: mixbn.Baselines | None = None
        self._chosen: dict[str, Any] = {"person": None, "first": 0}
        self._form = Form({}, self._choose)
        selects = [
            self._form.add(name, select(label, width=width))
            for name, label, width in (("person", "Whose", 140), ("first", "Items shown", 130))
        ]
        self._find = text_input(label="Find an item", width=160, sizing_mode=None, visible=False)
        self._find.param.watch(lambda _: self._choose(), "value")
        self._plot, self._cut, self._compliance = Timelines(), Text(), Text()
        self._pane = self._plot.pane(sizing_mode="stretch_width", height=300)
        title = heading("Timelines", "a line joins the prompts that follow each other directly")
        self._answered = wide_card(heading("Compliance"), self._compliance, max_width=310)
        return wide_row(
            wide_card(wide_row(title, *selects, self._find, gap=10), self._pane, self._cut),
            self._answered,
        )

    def refresh(self) -> None:
        data = self.workspace.data
        self._answered.visible = not data.is_experiment
        markup = self.computed("compliance", _compliance, data)
        if isinstance(markup, Exception):
            self._compliance.display(note(markup, "alert"))
        elif markup:
            self._compliance.display(markup)
            self._found, self._data = None, data
            self._offer_choices(data)
        if self._data is data:
            self._found = self._search.found(data, self.workspace.settings)
            if self.changed("plot", data, self._found):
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
        lanes = found[first : first + _LANES] if len(found) else slice(_LANES)
        everyone = data.answers.iloc[:, lanes]
        own = np.flatnonzero(everyone.index.get_level_values("person") == self._chosen["person"])
        prompts = own[:_MOST_PROMPTS]
        shown = everyone.iloc[prompts]
        times, title = rows.time_axis(data, shown.index.get_level_values("time"))
        self._plot.figure.xaxis.axis_label = title or None
        steps = shown.index.get_level_values("step").to_numpy()
        scales = np.array([everyone.min(), everyone.max()])
        levels, far = self._adjustments(prompts, shown)
        names, answers = shown.columns.tolist(), shown.to_numpy()
        self._plot.show(names, times.values, steps, answers, scales, levels, far)
        self._pane.height = _LANE_PIXELS * (shown.shape[1] + 1)
        cut = f"The first {_MOST_PROMPTS:,} of {len(own):,} prompts are shown."
        unknown = [] if len(found) else [f"No item has '{wanted}' in its name."]
        key = _key(has_baseline=not np.isnan(levels).all(), has_far=bool(far.any()))
        self._cut.display(key + notes([cut] * (len(own) > _MOST_PROMPTS) + unknown))

    def _adjustments(self, prompts: NDArray[np.intp], shown: pd.DataFrame) -> tuple[Floats, Bools]:
        """The baseline under the shown answers, and which of their prompts count for less."""
        if not (found := self._found):
            return np.full(shown.shape, np.nan), np.zeros(len(prompts), np.bool_)
        levels = found.levels.iloc[prompts].reindex(columns=shown.columns)
        # A mere mean is no finding, and transformed levels are not on the answers' scale.
        moves = levels.max() - levels.min() > 1e-6 * (shown.max() - shown.min())
        is_drawn = moves.to_numpy() & (self.workspace.settings.transform == "none")
        return np.where(is_drawn, levels, np.nan), found.down_weighted.to_numpy()[prompts]


def _key(has_baseline: bool, has_far: bool) -> Html:
    keys = [(*BASELINE_KEY, "The [baseline](baseline), taken out before the fit")] * has_baseline
    keys += [(*FAR_KEY, "A prompt that [counts for less](adjustments)")] * has_far
    return joined((fill(_KEY, tone, mark, explained(words)) for mark, tone, words in keys), " ")


def _compliance(data: mixbn.Diary) -> Html:
    people = data.compliance.sort_values("share", kind="stable")
    answered, due, complete = people[["answered", "due", "complete"]].sum()
    summary = note(bold(f"{answered / due:.0%}") + " of prompts were answered.", "lead")
    in_full = "all" if complete == answered else f"{complete:,} of them" if complete else "none"
    counts = f"That is {answered:,} of about {due:,}, {in_full} in full."
    if len(people) == 1:
        return summary + note(counts)
    lines = joined(
        fill(_PERSON, person, f"{share:.0%}", f"{pairs:,}")
        for person, share, pairs in people[["share", "pairs"]].head(_MOST_PEOPLE).itertuples()
    )
    counts += f" Of the {len(people):,} people, those who answered least come first."
    return summary + note(counts) + div("scroll", fill(_TABLE, lines))
