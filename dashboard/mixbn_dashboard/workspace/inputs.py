"""What the next run would be made from: the data, the settings and prior knowledge."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

import mixbn
from mixbn_assets.examples import EXAMPLES
from mixbn_dashboard.workspace.beliefs import Edge, contradiction
from mixbn_dashboard.workspace.classification import ClassificationJobs
from mixbn_dashboard.workspace.jobs import Actions

Files = Mapping[str, bytes]
ROLES = ("id", "day", "beep", "time", "period")
GUESS_AGAIN: dict[str, Any] = {"items": [], **dict.fromkeys(ROLES)}
_NEW_COLUMNS = {"sheet", "questionnaire", "genes_in_rows"}
"""Changing one of these makes another table, in which the earlier roles mean nothing."""
_NO_ROLES: dict[str, Any] = GUESS_AGAIN | {"group": None, "covariates": [], "regulators": []}
SIMULATED = "Simulated data"
_TEXTBOOK = mixbn.PRESETS["textbook"]
ADJUSTMENTS = [
    name for name in mixbn.Preparation.declared() if name in _TEXTBOOK and name != "missing"
]
"""The settings that keep baselines and odd prompts from making links."""


class Question(NamedTuple):
    """A file that can be read once the user has settled something."""

    name: str
    read: Callable[..., None]
    options: dict[str, Any]
    error: mixbn.UnsettledError


class Inputs(Actions):
    def __init__(self) -> None:
        super().__init__()
        self.settings = mixbn.Settings()
        self.data: mixbn.Diary
        self.example: str | None = None
        self.truth: pd.DataFrame | None = None
        """The true network, where it is known."""
        self.question: Question | None = None
        self.simulation = mixbn.Simulation()
        self.simulating = False
        """Whether the form for `simulation` is open."""
        self.tab = "Convergence"
        self.files_opened = 0
        """Tells a new file from a new reading of the same one."""
        self.classifying: ClassificationJobs
        self._knowledge_set_aside: list[Any] = []
        self._displaced: dict[str, Any] = {}
        """The settings that an example or a saved analysis has replaced, until other data come."""
        self.use_example(next(iter(EXAMPLES)))

    @property
    def adjustments_off(self) -> list[str]:
        """Those that do less than by default. An example's own settings suit it."""
        if self.example in EXAMPLES and EXAMPLES[self.example].preset:
            return []
        changed = not_default(self.settings, ADJUSTMENTS)
        return [name for name in changed if getattr(self.settings, name) is not True]

    def restore_adjustments(self) -> None:
        """Undo all that the textbook preset changes, its score too."""
        self.change_settings(**{name: self.settings.param[name].default for name in _TEXTBOOK})

    def use_example(self, title: str) -> None:
        example = EXAMPLES[title]
        data = mixbn.read(example.path, **example.reading)
        self.use_data(data, title, mixbn.read_edges(example.truth_path))
        preset = mixbn.PRESETS.get(example.preset, {})
        self._displaced = {name: getattr(self.settings, name) for name in preset}
        self.change_settings(**preset)

    def use_data(
        self, data: mixbn.Diary, example: str | None = None, truth: pd.DataFrame | None = None
    ) -> None:
        self.files_opened += 1
        self.simulating = False
        self.example, self.truth = example, truth
        self.change_settings(**self._displaced)
        self._displaced = {}
        self._set_data(data)
        self._knowledge_set_aside = []

    def read(self, files: Files, **options: Any) -> None:
        self._read_or_ask(
            min(files), lambda **given: self.use_data(mixbn.read(files, **given)), options
        )
        self.tab = "Data"

    def answer(self, **values: Any) -> None:
        if question := self.question:
            self._read_or_ask(question.name, question.read, question.options | values)

    def cancel(self) -> None:
        self.question, self.simulating = None, False

    def change_reading(self, **changes: Any) -> None:
        data = self.data
        taken = [changes.get(role) for role in (*ROLES, "group")]
        kept = {"items": [item for item in data.reading.items if item not in taken]}
        options = (_NO_ROLES if changes.keys() & _NEW_COLUMNS else kept) | changes
        use = self.use_data if "sheet" in changes else self._set_data
        self._read_or_ask(data.name, lambda **given: use(data.with_options(**given)), options)

    def change_simulation(self, **changes: Any) -> None:
        self.simulation = self.simulation.replace(**changes)
        self.question, self.simulating, self.tab = None, True, "Data"

    def simulate(self) -> None:
        options, unused = self.simulation.to_dict(), self.simulation.unused()
        made = mixbn.simulate(**{name: options[name] for name in options if name not in unused})
        items = [name for name in made.table if name not in (*ROLES, "group")]
        name = f"Simulated from a known network, with seed {made.options.seed}."
        group = "group" if "group" in made.table else None
        data = replace(mixbn.read(made.table, items=items, group=group), name=name)
        self.use_data(data, SIMULATED, made.truth)

    def open_truth(self, files: Files) -> None:
        truth = mixbn.read_edges(dict(files))
        if unknown := sorted({*truth["from"], *truth["to"]} - set(self.data.table)):
            names = ", ".join(f"'{name}'" for name in unknown[:8])
            self.refuse(f"The true network names items that the data do not have: {names}.")
        self.truth = truth

    def believe(self, edge: Edge, belief: str | None) -> None:
        """Set what is known about one edge. None forgets it, which is always possible."""
        others = [row for row in self.settings.knowledge if tuple(row[:3]) != edge]
        if belief:
            self.use_knowledge([*others, (*edge, belief)])
        else:
            self.change_settings(knowledge=others)

    def use_knowledge(self, knowledge: Any) -> None:
        """Replace all prior knowledge by rows or by an uploaded table."""
        settings = self.settings.replace(knowledge=knowledge)
        if reason := contradiction(self.data, settings):
            self.refuse(reason)
        self.settings = settings

    def change_settings(self, **changes: Any) -> None:
        """A score that cannot fit a newly chosen mode gives way to one that can."""
        settings = self.settings.replace(**changes)
        if "mode" in changes and settings.score not in (usable := scores_for(settings.mode)):
            settings = settings.replace(score=usable[0])
        self.settings = settings

    def _use_saved(self, data: mixbn.Diary, settings: mixbn.Settings) -> None:
        """The next diary must not go unadjusted because this one was."""
        self.use_data(data)
        own = not_default(settings, _TEXTBOOK)
        self._displaced = {name: getattr(self.settings, name) for name in own}
        self.settings = settings.replace(scheduler=self.settings.scheduler)

    def _read_or_ask(self, name: str, read: Callable[..., None], options: dict[str, Any]) -> None:
        try:
            read(**options)
        except mixbn.UnsettledError as error:
            self.question, self.simulating = Question(name, read, options, error), False

    def _set_data(self, data: mixbn.Diary) -> None:
        """Knowledge about an item that is left out waits until the item is chosen again."""
        items = set(data.roles.columns)
        rows = [*self.settings.knowledge, *self._knowledge_set_aside]
        self._knowledge_set_aside = [row for row in rows if not {*row[:2]} <= items]
        self.change_settings(knowledge=[row for row in rows if {*row[:2]} <= items])
        if hasattr(self, "classifying"):
            self.classifying.cancel()
        self.data, self.question, self.classifying = data, None, ClassificationJobs(data)


def not_default(options: mixbn.Options, names: Iterable[str]) -> list[str]:
    return [name for name in names if getattr(options, name) != options.param[name].default]


def scores_for(mode: str) -> list[str]:
    return [score for score, modes in mixbn.SCORES.items() if mode in modes]
