"""What one browser tab is working on. It outlives the page, so a reload finds it again."""

import logging
import time
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

import mixbn
from mixbn_assets.examples import EXAMPLES

Files = Mapping[str, bytes]


@dataclass(frozen=True)
class Question:
    """A file that can be read once the user has settled something."""

    files: Files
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
        self.run: mixbn.Run | None = None
        self.exact_run: mixbn.Run | None = None
        """The exact answer to the present run's problem, once it has been asked for."""
        self.message = ""
        self.tab = "Convergence"
        self.submitted = self.finished = 0
        self.last_seen = time.monotonic()
        self._started_with: mixbn.Settings | None = None
        # One thread keeps the actions in order, and the server free to answer other clicks.
        self._actions = ThreadPoolExecutor(1, "mixbn-workspace")
        self.use_example(next(iter(EXAMPLES)))

    def submit(self, action: Callable[..., object], *arguments: Any, **keywords: Any) -> None:
        self.submitted += 1
        self._actions.submit(self._attempt, lambda: action(*arguments, **keywords))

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

    def use_example(self, title: str) -> None:
        example = EXAMPLES[title]
        self.use_data(mixbn.read(example.path), title, mixbn.read_edges(example.truth_path))

    def use_data(
        self, data: mixbn.Diary, example: str | None = None, truth: pd.DataFrame | None = None
    ) -> None:
        self.data, self.example, self.truth, self.question = data, example, truth, None
        items = set(data.roles.items)
        knowledge = [row for row in self.settings.knowledge if {row[0], row[1]} <= items]
        self.settings = self.settings.replace(knowledge=knowledge)

    def open(self, files: Files, **options: Any) -> None:
        """Read data files, or a saved analysis."""
        if any(Path(name).suffix.lower() == mixbn.SUFFIX for name in files):
            self.use_result(mixbn.load(files))
            return
        try:
            self.use_data(mixbn.read(files, **options))
        except mixbn.UnsettledError as error:
            self.question = Question(files, options, error)

    def use_result(self, result: mixbn.Result) -> None:
        self.use_data(result.data)
        self.settings = result.settings
        self._replace_run(mixbn.Run(result))

    def answer(self, value: object) -> None:
        if question := self.question:
            self.open(question.files, **question.options | {str(question.error.option): value})

    def drop_question(self) -> None:
        self.question = None

    def change_reading(self, **changes: Any) -> None:
        self.data = self.data.with_options(**changes)

    def change_settings(self, **changes: Any) -> None:
        self.settings = self.settings.replace(**changes)

    def start(self) -> None:
        if self.result and self.result.status.busy and not self.is_outdated:
            return
        self._replace_run(mixbn.start(self.data, self.settings.in_effect()))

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

    def _replace_run(self, run: mixbn.Run) -> None:
        self.stop()
        self.run, self.exact_run, self._started_with = run, None, self.settings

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
