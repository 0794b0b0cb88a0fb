"""The driver of independent tasks, which it hands to an executor as jobs."""

import math
import operator
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from mixbn.run.executors import Batch, executor_for
from mixbn.run.precompile import ToyRun
from mixbn.run.status import Status
from mixbn.run.tasks import AnySnapshot, Driver, Snapshot, Tasks
from mixbn.settings import Settings


class Job(NamedTuple):
    task: int
    work: Callable[..., Any]
    """It takes the shared arguments. See `Executor.submit` for what else it must do."""
    merge: Callable[[Any], Any] = lambda outcome: outcome
    """Makes the task anew from the work's outcome."""


class Workload(ABC):
    """What a problem must know of its tasks, for them to be run as jobs."""

    settings: Settings

    @abstractmethod
    def shared(self) -> tuple[Any, ...]:
        """Arguments that all jobs take, and that are sent once."""

    @abstractmethod
    def limits(self, tasks: Sequence[Any]) -> Any:
        """How far each task is to go, from here on."""

    @abstractmethod
    def jobs(self, tasks: Sequence[Any], limits: Any) -> list[Job]:
        """The next batch. The run ends when there is none."""

    @abstractmethod
    def seconds_left(self, latest: Snapshot[Any], in_batch: float) -> float:
        """An estimate, given that for the present batch."""

    def resumed(self, task: Any) -> Any:
        """As it is to start under new limits."""
        return task

    def halted(self, task: Any) -> Any:
        """As it is to be shown, when the run has cut it short."""
        return task


class _Rule(NamedTuple):
    limits: Any
    most_seconds: float


class JobsDriver(Driver):
    """Finished jobs stay here too, so a round that is dropped on a pause loses none."""

    def __init__(self, workload: Workload, tasks: Sequence[Any], toy_runs: set[ToyRun]) -> None:
        self._workload, self._tasks, self.toy_runs = workload, list(tasks), toy_runs
        self._executor = executor_for(workload.settings)
        self._rule: _Rule | None = None
        self._batch: Batch[Any] | None = None
        self._jobs: list[Job] = []
        self._batch_began = 0.0

    def check(self) -> None:
        self._executor.check()

    def stopping_rule(self, latest: Snapshot[Any]) -> _Rule:
        allowed = self._workload.settings.max_seconds or math.inf
        return _Rule(self._workload.limits(latest.tasks), latest.seconds + allowed)

    def advance(self, before: AnySnapshot, rule: _Rule, seconds: float) -> AnySnapshot:
        started = time.perf_counter()
        if rule is not self._rule:
            self.rest()
            self._rule, self._tasks = rule, [*map(self._workload.resumed, before.tasks)]
        if self._batch is None or self._batch.over:
            self._submit(rule, before.seconds)
        batch, end = self._batch, time.perf_counter() + seconds
        while batch and not batch.over and (left := end - time.perf_counter()) > 0:
            if finished := batch.take(left):
                job = self._jobs[finished[0]]
                self._tasks[job.task] = job.merge(finished[1])
        spent = before.seconds + time.perf_counter() - started
        if batch and spent < rule.most_seconds:
            return replace(before, tasks=Tasks(self._tasks), seconds=spent)
        after = replace(before, tasks=self.halted(before.tasks, failed=False), seconds=spent)
        return replace(after, status=Status.CONVERGED if after.converged else Status.STOPPED)

    def halted(self, tasks: Tasks[Any], *, failed: bool) -> Tasks[Any]:
        return Tasks(self._tasks if failed else map(self._workload.halted, self._tasks))

    def rest(self) -> None:
        if self._batch:
            self._batch.cancel()
        self._batch, self._jobs = None, []

    def seconds_left(self, latest: Snapshot[Any], rule: _Rule) -> float:
        batch, spent = self._batch, latest.seconds - self._batch_began
        in_batch = spent * (1 / batch.progress - 1) if batch and batch.done else math.inf
        return self._workload.seconds_left(latest, in_batch)

    def _submit(self, rule: _Rule, now: float) -> None:
        self.rest()
        self._jobs, self._batch_began = self._workload.jobs(self._tasks, rule.limits), now
        if works := [job.work for job in self._jobs]:
            self._batch = self._executor.submit(operator.call, works, *self._workload.shared())
