"""Hands blocks of targets to an executor, and gathers them into a run's snapshots."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from mixbn.compiling import Ints
from mixbn.regulation import jobs
from mixbn.regulation.block import Estimates
from mixbn.regulation.jobs import Goal, Job
from mixbn.regulation.problem import Problem
from mixbn.run.executors import Batch, executor_for
from mixbn.run.posterior import Status

if TYPE_CHECKING:
    from mixbn.regulation.result import TargetResult


class BlockDriver:
    """Finished blocks stay here too, so a round that the run drops loses none."""

    def __init__(self, problem: Problem, blocks: tuple[Estimates | None, ...]) -> None:
        self._problem, self._blocks = problem, list(blocks)
        self._batch: Batch[Estimates] | None = None
        self._goal: Goal | None = None
        self._targets: list[Ints] = []
        """Those of each job in the batch."""
        self._batch_began = 0.0

    def is_compiled(self) -> bool:
        return jobs.is_compiled(self._problem.exact)

    def compile(self) -> None:
        jobs.compile_kernels(self._problem.exact)

    def prepare(self) -> dict[str, Any]:
        return {}

    def goal_beyond(self, latest: "TargetResult") -> Goal:
        steps, warm_up = latest.by_target("steps"), latest.by_target("warm_up")
        return jobs.goal_beyond(self._problem.settings, steps, warm_up, latest.seconds)

    def play(self, before: "TargetResult", goal: Goal, seconds: float) -> "TargetResult":
        started = time.perf_counter()
        if self._batch is None or self._batch.over or goal is not self._goal:
            self.rest()
            self._batch = self._submit(goal)
            self._goal, self._batch_began = goal, before.seconds
        batch, end = self._batch, time.perf_counter() + seconds
        while batch and not batch.over and (left := end - time.perf_counter()) > 0:
            if finished := batch.take(left):
                self._keep(*finished)
        spent = before.seconds + time.perf_counter() - started
        after = replace(before, blocks=tuple(self._blocks), seconds=spent)
        if batch and spent < goal.most_seconds:
            return after
        return replace(after, status=Status.CONVERGED if after.converged else Status.STOPPED)

    def halted(self, latest: "TargetResult", *, failed: bool) -> "TargetResult":
        return replace(latest, blocks=tuple(self._blocks))

    def rest(self) -> None:
        if self._batch:
            self._batch.cancel()
        self._batch = None

    def seconds_to_goal(self, latest: "TargetResult", goal: Goal) -> float:
        batch, settings = self._batch, self._problem.settings
        allowed = goal.most_seconds - latest.seconds
        ends = self._problem.exact or settings.tolerance or settings.iterations
        if not (batch and batch.done and ends):
            return allowed
        return min((latest.seconds - self._batch_began) * (1 / batch.progress - 1), allowed)

    def _submit(self, goal: Goal) -> Batch[Estimates] | None:
        problem = self._problem
        waiting = [job for at in range(len(self._blocks)) if (job := self._job(at, goal))]
        # No target gets a second attempt before all have had their first.
        fresh = [job for job in waiting if self._found_for(job.block.targets) is None]
        waiting = fresh or waiting
        if not waiting:
            return None
        self._targets = [job.block.targets for job in waiting]
        shared = problem.regression[0], problem.method
        return executor_for(problem.settings).submit(jobs.do_job, waiting, *shared)

    def _job(self, index: int, goal: Goal) -> Job | None:
        problem, found, size = self._problem, self._blocks[index], self._problem.block_size
        targets = range(len(problem.observations.targets))[index * size : (index + 1) * size]
        if problem.exact:
            return None if found else Job(problem.block(np.array(targets)), [])
        efforts = {}
        for row, target in enumerate(targets):
            made, warm_up = (int(found.steps[row]), int(found.warm_up[row])) if found else (0, 0)
            settled = bool(found and found.settled[row])
            if effort := jobs.next_effort(problem, goal, target, made, warm_up, settled):
                efforts[target] = effort
        return Job(problem.block(np.array([*efforts])), [*efforts.values()]) if efforts else None

    def _found_for(self, targets: Ints) -> Estimates | None:
        return self._blocks[int(targets[0]) // self._problem.block_size]

    def _keep(self, job: int, newer: Estimates) -> None:
        targets, size = self._targets[job], self._problem.block_size
        older = self._found_for(targets)
        self._blocks[targets[0] // size] = older.updated(targets % size, newer) if older else newer
