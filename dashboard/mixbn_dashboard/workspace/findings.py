"""A result that stands still: how the user presents it, and the checks made on it."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import mixbn
from mixbn_dashboard import pictures
from mixbn_dashboard.workspace.jobs import Job


class Findings:
    """Names, places and the threshold outlast a run. Checks do not."""

    def __init__(self) -> None:
        self.jobs: dict[str, Job] = {}
        """By the name of the engine's function."""
        self._wishes = mixbn.Presentation()
        self._source: mixbn.Result | None = None
        self._shown: mixbn.Result | None = None
        self._lock = threading.RLock()

    def follow(self, result: mixbn.Result | None) -> mixbn.Result | None:
        """Take up the run's latest result, and give it as it is to be shown."""
        result = result if result and result.draws and not result.status.busy else None
        with self._lock:
            if result is not self._source:
                if not (result and self._source and result.chains is self._source.chains):
                    for job in self.jobs.values():
                        job.cancel()
                    self.jobs = {}
                self._source = result
                self._shown = result and _presented(result, self._wishes)
            return self._shown

    def adopt(self, presentation: mixbn.Presentation) -> None:
        with self._lock:
            self._wishes = presentation
            self._shown = self._shown and _presented(self._shown, presentation)

    def forget_names(self) -> None:
        self.adopt(replace(self._wishes, labels={}))

    def set_threshold(self, threshold: float) -> None:
        self.adopt(replace(self._wishes, threshold=threshold))

    def rename(self, item: str, label: str) -> None:
        if shown := self._shown:
            own = shown.presented(labels={**shown.presentation.labels, item: label}).presentation
            self.adopt(replace(self._wishes, labels={**self._wishes.labels, item: own.label(item)}))

    def place(self, positions: Mapping[str, pictures.Position]) -> None:
        self.adopt(replace(self._wishes, positions={**self._wishes.positions, **positions}))

    def arrange(self, afresh: bool = False) -> None:
        """Give every item a place, which it then keeps from one run to the next."""
        shown = self._shown
        if shown and (afresh or len(shown.presentation.positions) < len(shown.items)):
            self.place(pictures.positions(shown.presented(positions={}) if afresh else shown))

    def begin(self, check: Callable[..., Any], again: bool = False) -> Job | None:
        """Start a check, unless it has been started. `again` repeats one that gave no answer."""
        with self._lock:
            job = self.jobs.get(check.__name__)
            if self._shown and (not job or (again and not job.running and job.answer is None)):
                job = self.jobs[check.__name__] = Job(partial(check, self._shown))
            return job

    def answer(self, check: Callable[..., Any]) -> Any:
        job = self.jobs.get(check.__name__)
        return job.answer if job else None


def _presented(result: mixbn.Result, wishes: mixbn.Presentation) -> mixbn.Result:
    labels, positions = (
        {item: value for item, value in chosen.items() if item in result.items}
        for chosen in (wishes.labels, wishes.positions)
    )
    shown = result.presented(positions=positions, threshold=wishes.threshold)
    try:
        return shown.presented(labels=labels)
    except mixbn.InputError:  # A name given in an earlier run is taken in this one.
        return shown.presented(labels={})
