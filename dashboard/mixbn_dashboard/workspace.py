"""What one browser tab is working on. It outlives the page, so a reload finds it again."""

import logging
import time
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

import mixbn
from mixbn_assets.examples import EXAMPLES
from mixbn_dashboard.beliefs import Edge, contradiction

Files = Mapping[str, bytes]
Answer = TypeVar("Answer")
ROLES = ("id", "day", "beep", "time", "period")
GUESS_AGAIN: dict[str, Any] = {"items": [], **dict.fromkeys(ROLES)}
SIMULATED = "Simulated data"


@dataclass(frozen=True)
class Question:
    """A file that can be read once the user has settled something."""

    name: str
    read: Callable[..., None]
    options: dict[str, Any]
    error: mixbn.UnsettledError


class Workspace:
    """Holds no widgets: pages poll it, and hand it work through `submit`.

    An action either succeeds or changes nothing but `message`.
    """

    def __init__(self) -> None:
        self.settings = mixbn.Settings()
        self.data: mixbn.Diary
        self.example: str | None = None
        self.truth: pd.DataFrame | None = None
        """The true network, where it is known."""
        self.question: Question | None = None
        self.simulation = mixbn.Simulation()
        self.simulating = False
        """Whether the form for `simulation` is open."""
        self.run: mixbn.Run | None = None
        self.exact_run: mixbn.Run | None = None
        """The exact answer to the present run's problem, once it has been asked for."""
        self.message = ""
        self.tab = "Convergence"
        self.submitted = self.finished = 0
        self.last_seen = time.monotonic()
        self._started_with: mixbn.Settings | None = None
        self._run_is_of_this_file = False
        self._knowledge_set_aside: list[Any] = []
        # One thread keeps the actions in order, and the server free to answer other clicks.
        self._actions = ThreadPoolExecutor(1, "mixbn-workspace")
        self.use_example(next(iter(EXAMPLES)))

    def submit(self, action: Callable[..., object], *arguments: Any, **keywords: Any) -> None:
        self.submitted += 1
        self._actions.submit(self._attempt, lambda: action(*arguments, **keywords))

    def compute(self, work: Callable[..., Answer], *arguments: Any) -> Future[Answer]:
        """Slow work that a view needs, and that changes nothing here."""
        return self._actions.submit(work, *arguments)

    @property
    def working(self) -> bool:
        return self.finished < self.submitted

    @property
    def result(self) -> mixbn.Result | None:
        return self.run.snapshot() if self.run else None

    @property
    def is_outdated(self) -> bool:
        """Whether the data or settings have changed since the run was started."""
        if not (result := self.result) or not self._started_with:
            return False
        same_settings = self._started_with.replace(threads=self.settings.threads)
        return result.data is not self.data or same_settings.to_dict() != self.settings.to_dict()

    @property
    def truth_of_run(self) -> pd.DataFrame | None:
        return self.truth if self._run_is_of_this_file else None

    def use_example(self, title: str) -> None:
        example = EXAMPLES[title]
        self.use_data(mixbn.read(example.path), title, mixbn.read_edges(example.truth_path))

    def use_data(
        self, data: mixbn.Diary, example: str | None = None, truth: pd.DataFrame | None = None
    ) -> None:
        self._run_is_of_this_file = self.simulating = False
        self.example, self.truth = example, truth
        self._set_data(data)
        self._knowledge_set_aside = []

    def open(self, files: Files, **options: Any) -> None:
        """Read data files, or a saved analysis."""
        if any(Path(name).suffix.lower() == mixbn.SUFFIX for name in files):
            self.use_result(mixbn.load(files))
            self.tab = "Convergence"
            return
        self._read_or_ask(
            min(files), lambda **given: self.use_data(mixbn.read(files, **given)), options
        )
        self.tab = "Data"

    def refuse(self, reason: str) -> None:
        raise mixbn.InputError(reason)

    def use_result(self, result: mixbn.Result) -> None:
        self.use_data(result.data)
        self.settings = result.settings
        self._replace_run(mixbn.Run(result))

    def answer(self, **values: Any) -> None:
        if question := self.question:
            self._read_or_ask(question.name, question.read, question.options | values)

    def cancel(self) -> None:
        self.question, self.simulating = None, False

    def change_reading(self, **changes: Any) -> None:
        data = self.data
        taken = [changes.get(role) for role in ROLES]
        kept = {"items": [item for item in data.reading.items if item not in taken]}
        options = (GUESS_AGAIN if changes.keys() & {"sheet", "questionnaire"} else kept) | changes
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
        data = replace(mixbn.read(made.table, items=items), name=name)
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
        self.settings = self.settings.replace(**changes)

    def start(self) -> None:
        if self.result and self.result.status.busy and not self.is_outdated:
            return
        self._replace_run(mixbn.start(self.data, self.settings.in_effect()))
        self.tab = "Convergence"

    def find_exact(self) -> None:
        if (result := self.result) and not self.exact_run:
            unlimited = {"iterations": None, "max_seconds": None, "tolerance": 0.05}
            self.exact_run = mixbn.start(result.data, result.settings, sampler="exact", **unlimited)

    def stop(self) -> None:
        for run in (self.run, self.exact_run):
            if run:
                run.stop()

    def close(self) -> None:
        self.stop()
        self._actions.shutdown(wait=False, cancel_futures=True)

    def _read_or_ask(self, name: str, read: Callable[..., None], options: dict[str, Any]) -> None:
        try:
            read(**options)
        except mixbn.UnsettledError as error:
            self.question, self.simulating = Question(name, read, options, error), False

    def _set_data(self, data: mixbn.Diary) -> None:
        """Knowledge about an item that is left out waits until the item is chosen again."""
        items = set(data.roles.items)
        rows = [*self.settings.knowledge, *self._knowledge_set_aside]
        self._knowledge_set_aside = [row for row in rows if not {*row[:2]} <= items]
        self.change_settings(knowledge=[row for row in rows if {*row[:2]} <= items])
        self.data, self.question = data, None

    def _replace_run(self, run: mixbn.Run) -> None:
        self.stop()
        self.run, self.exact_run, self._started_with = run, None, self.settings
        self._run_is_of_this_file = True

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
            self.message = ""
        except mixbn.InputError as error:
            self.message = str(error)
        except Exception as error:
            self.message = f"Something went wrong: {type(error).__name__}: {error}"
            # The error's own text may quote the data, so only its place is logged.
            place = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger("mixbn").error("%s in\n%s", type(error).__name__, place)
        finally:
            self.finished += 1
