"""A result that stands still: how the user presents it, and the checks made on it."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import mixbn
from mixbn_dashboard import drawings, kinds, tables
from mixbn_dashboard.workspace.jobs import Job

_GLIMPSE_SECONDS = 5


class Findings:
    """Names, places and the threshold outlast a run. Checks do not."""

    def __init__(self) -> None:
        self.group = ""
        """The group that the views of one network show. An unknown one means the first."""
        self._jobs: dict[tuple[str, ...], Job] = {}
        self._wishes = mixbn.Presentation()
        self._source: mixbn.AnyResult | None = None
        self._shown: mixbn.AnyResult | None = None
        self._networks: dict[str, mixbn.Result] = {}
        self._glimpse: mixbn.GroupedResult | None = None
        self._glimpsed = 0.0
        self._lock = threading.RLock()

    def follow(self, result: mixbn.AnyResult | None) -> mixbn.AnyResult | None:
        """Take up the run's latest result, and give it as it is to be shown."""
        with self._lock:
            if not (result and self._glimpse and result.problem is self._glimpse.problem):
                self._glimpse = None
            if result and (result.status.busy or not kinds.has_findings(result)):
                result = None
            if result is not self._source:
                if kinds.work_of(result) is not kinds.work_of(self._source):
                    for job in self._jobs.values():
                        job.cancel()
                    self._jobs = {}
                self._source = result
                self._show(result)
            return self._shown

    def glimpse(self, running: mixbn.GroupedResult) -> mixbn.GroupedResult | None:
        """A recent moment of a run, which changes seldom enough to be drawn in full."""
        with self._lock:
            is_stale = not self._glimpse or time.monotonic() > self._glimpsed + _GLIMPSE_SECONDS
            if is_stale and running.draws:
                self._glimpse, self._glimpsed = _presented(running, self._wishes), time.monotonic()
            return self._glimpse

    @property
    def network(self) -> mixbn.Result | None:
        """The shown result, or its chosen group. None for a network solved by target."""
        with self._lock:
            if not isinstance(self._shown, kinds.WholeResult):
                return None
            if self.group not in self._networks:
                self._networks[self.group] = kinds.one_network(self._shown, self.group)
            return self._networks[self.group]

    def choose(self, group: str) -> None:
        """The check that starts by itself is dropped, or browsing groups would pile them up."""
        with self._lock:
            if group != self.group and (job := self.job("sufficiency")) and job.running:
                self._jobs.pop(self._key("sufficiency")).cancel()
            self.group = group

    def adopt(self, presentation: mixbn.Presentation) -> None:
        with self._lock:
            self._wishes = presentation
            self._glimpse = self._glimpse and _presented(self._glimpse, presentation)
            self._show(self._shown)

    def forget_names(self) -> None:
        self.adopt(replace(self._wishes, labels={}))

    def set_threshold(self, threshold: float) -> None:
        self.adopt(replace(self._wishes, threshold=threshold))

    def rename(self, item: str, label: str) -> None:
        if shown := self._shown:
            own = shown.presented(labels={**shown.presentation.labels, item: label}).presentation
            self.adopt(replace(self._wishes, labels={**self._wishes.labels, item: own.label(item)}))

    def place(self, positions: Mapping[str, drawings.Position]) -> None:
        self.adopt(replace(self._wishes, positions={**self._wishes.positions, **positions}))

    def arrange(self, afresh: bool = False) -> None:
        """Give every item a place, which it then keeps in all groups and from run to run."""
        shown = self._shown or self._glimpse
        if not isinstance(shown, kinds.WholeResult):
            return
        if afresh or len(shown.presentation.positions) < len(shown.items):
            self.place(drawings.positions(shown.presented(positions={}) if afresh else shown))

    def begin(self, check: Callable[..., Any], again: bool = False) -> Job | None:
        """Start a check of `network`, unless begun. `again` repeats one that gave no answer."""
        with self._lock:
            job = self.job(check.__name__)
            if self.network and (not job or (again and not job.running and job.answer is None)):
                job = self._jobs[self._key(check.__name__)] = Job(partial(check, self.network))
            return job

    def job(self, check: str) -> Job | None:
        """By the name of the engine's function."""
        return self._jobs.get(self._key(check))

    def answer(self, check: Callable[..., Any]) -> Any:
        job = self.job(check.__name__)
        return job.answer if job else None

    def compare(self, result: mixbn.GroupedResult, first: str, second: str) -> Job:
        """Find the differences between two groups, once for each set of the items' names."""
        key = "differences", first, second, repr(result.presentation.labels)
        with self._lock:
            if key not in self._jobs:
                self._jobs[key] = Job(lambda progress: mixbn.differences(result, first, second))
            return self._jobs[key]

    def baselines(self) -> Job | None:
        """Find what the preparation took out, once for each set of the items' names."""
        with self._lock:
            if not isinstance(result := self._shown, kinds.WholeResult):
                return None
            key = "baselines", repr(result.presentation.labels)
            if key not in self._jobs:
                self._jobs[key] = Job(lambda progress: tables.baselines_of(result))
            return self._jobs[key]

    @property
    def compared(self) -> list[tuple[str, str]]:
        """The pairs of groups that have been looked at."""
        pairs = (key[1:3] for key in list(self._jobs) if key[0] == "differences")
        return [(first, second) for first, second in dict.fromkeys(pairs)]

    def _key(self, check: str) -> tuple[str, str]:
        network = self.network
        return check, network.problem.group if network else ""

    def _show(self, result: mixbn.AnyResult | None) -> None:
        self._shown, self._networks = result and _presented(result, self._wishes), {}


def _presented(result: Any, wishes: mixbn.Presentation) -> Any:
    labels = {item: text for item, text in wishes.labels.items() if item in result.items}
    positions = {item: at for item, at in wishes.positions.items() if item in result.items}
    if replace(wishes, labels=labels, positions=positions) == result.presentation:
        return result
    shown = result.presented(positions=positions, threshold=wishes.threshold)
    try:
        return shown.presented(labels=labels)
    except mixbn.InputError:  # A name given in an earlier run is taken in this one.
        return shown.presented(labels={})
