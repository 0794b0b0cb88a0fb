"""A result that stands still: how the user presents it, and the checks made on it."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import mixbn
from mixbn_dashboard import kinds
from mixbn_dashboard.content import baselines, drawings, networks
from mixbn_dashboard.workspace.jobs import BackgroundJob, answer, is_running

Check = Callable[..., Any]
"""One of the engine's functions of a result and `progress`."""
_PREVIEW_SECONDS = 5


class Findings:
    """Names, places and the threshold outlast a run. Checks do not."""

    def __init__(self) -> None:
        self.group = ""
        """The group that the views of one network show. An unknown one means the first."""
        self._jobs: dict[tuple[Any, ...], BackgroundJob] = {}
        self._wanted = mixbn.Presentation()
        self._source: mixbn.AnyResult | None = None
        self._shown: mixbn.AnyResult | None = None
        self._networks: dict[str, mixbn.Result] = {}
        self._preview: mixbn.GroupedResult | None = None
        self._previewed = 0.0
        self._lock = threading.RLock()

    def follow(self, result: mixbn.AnyResult | None) -> mixbn.AnyResult | None:
        """Take up the run's latest result, and give it as it is to be shown."""
        with self._lock:
            if not (result and self._preview and result.run_key is self._preview.run_key):
                self._preview = None
            if result and (result.status.busy or not kinds.has_findings(result)):
                result = None
            if result is not self._source:
                if (result and result.draws_key) is not (self._source and self._source.draws_key):
                    for job in self._jobs.values():
                        job.cancel()
                    self._jobs = {}
                self._source = result
                self._show(result)
            return self._shown

    def preview(self, running: mixbn.GroupedResult) -> mixbn.GroupedResult | None:
        """A recent moment of a run, which changes seldom enough to be drawn in full."""
        with self._lock:
            is_stale = not self._preview or time.monotonic() > self._previewed + _PREVIEW_SECONDS
            if is_stale and running.draws:
                self._preview = _presented(running, self._wanted)
                self._previewed = time.monotonic()
            return self._preview

    @property
    def network(self) -> mixbn.Result | None:
        """The shown result, or its chosen group. None for a network solved by target."""
        with self._lock:
            if not kinds.whole(self._shown):
                return None
            if self.group not in self._networks:
                self._networks[self.group] = networks.of_group(self._shown, self.group)
            return self._networks[self.group]

    def choose(self, group: str) -> None:
        """The check that starts by itself is dropped, or browsing groups would pile them up."""
        with self._lock:
            if group != self.group and is_running(self.job(mixbn.sufficiency)):
                self._jobs.pop(self._key(mixbn.sufficiency)).cancel()
            self.group = group

    def adopt(self, presentation: mixbn.Presentation) -> None:
        with self._lock:
            self._wanted = presentation
            self._preview = self._preview and _presented(self._preview, presentation)
            self._show(self._shown)

    def change(self, **changes: Any) -> None:
        """Replace the `labels`, `positions` or `threshold`."""
        self.adopt(replace(self._wanted, **changes))

    def rename(self, item: str, label: str) -> None:
        if shown := self._shown:
            own = shown.presented(labels={**shown.presentation.labels, item: label}).presentation
            self.change(labels={**self._wanted.labels, item: own.label(item)})

    def place(self, positions: Mapping[str, drawings.Position]) -> None:
        self.change(positions={**self._wanted.positions, **positions})

    def arrange(self, afresh: bool = False) -> None:
        """Give every item a place, which it then keeps in all groups and from run to run."""
        shown = kinds.whole(self._shown or self._preview)
        if shown and (afresh or len(shown.presentation.positions) < len(shown.items)):
            self.place(drawings.positions(shown.presented(positions={}) if afresh else shown))

    def begin(self, check: Check, again: bool = False) -> BackgroundJob | None:
        """Start a check of `network`, unless begun. `again` repeats one that gave no answer."""
        with self._lock:
            if again and (job := self.job(check)) and job.done() and answer(job) is None:
                del self._jobs[self._key(check)]
            network = self.network
            return self._once(self._key(check), partial(check, network)) if network else None

    def job(self, check: Check) -> BackgroundJob | None:
        return self._jobs.get(self._key(check))

    def compare(self, result: mixbn.GroupedResult, pair: tuple[str, str]) -> BackgroundJob:
        """Find the differences between two groups, once for each set of the items' names."""
        key = mixbn.differences, pair, repr(result.presentation.labels)
        return self._once(key, lambda progress: mixbn.differences(result, *pair))

    def baselines(self) -> BackgroundJob | None:
        """Find what the preparation took out, once for each set of the items' names."""
        with self._lock:
            if not (result := kinds.whole(self._shown)):
                return None
            key = mixbn.baselines, repr(result.presentation.labels)
            return self._once(key, lambda progress: baselines.find(result))

    @property
    def compared(self) -> list[tuple[str, str]]:
        """The pairs of groups that have been looked at."""
        return [*dict.fromkeys(key[1] for key in list(self._jobs) if key[0] is mixbn.differences)]

    def _once(self, key: tuple[Any, ...], work: Callable[..., Any]) -> BackgroundJob:
        with self._lock:
            if key not in self._jobs:
                self._jobs[key] = BackgroundJob(work)
            return self._jobs[key]

    def _key(self, check: Check) -> tuple[Check, str]:
        network = self.network
        return check, network.group if network else ""

    def _show(self, result: mixbn.AnyResult | None) -> None:
        self._shown, self._networks = result and _presented(result, self._wanted), {}


def _presented(result: Any, wanted: mixbn.Presentation) -> Any:
    labels = {item: text for item, text in wanted.labels.items() if item in result.items}
    positions = {item: at for item, at in wanted.positions.items() if item in result.items}
    if replace(wanted, labels=labels, positions=positions) == result.presentation:
        return result
    shown = result.presented(positions=positions, threshold=wanted.threshold)
    try:
        return shown.presented(labels=labels)
    except mixbn.InputError:  # A name given in an earlier run is taken in this one.
        return shown.presented(labels={})
