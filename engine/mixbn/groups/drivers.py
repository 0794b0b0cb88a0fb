"""How a run advances groups: coupled ones as one set of chains, separate ones as jobs."""

import copy
import math
import time
from dataclasses import replace
from typing import Any, Generic, TypeVar, cast

from mixbn.groups.posterior import GroupedPosterior
from mixbn.run.convergence import judge
from mixbn.run.drivers import ChainDriver
from mixbn.run.executors import Batch, executor_for
from mixbn.run.posterior import Status
from mixbn.run.rehearsal import compile_kernels, is_compiled
from mixbn.run.result import Result
from mixbn.run.rounds import Goal
from mixbn.samplers.registry import method_of

_Groups = TypeVar("_Groups", bound=GroupedPosterior)
_JOB_SECONDS, _CLUSTER_JOB_SECONDS = 0.12, 5.0
_ROUND_SECONDS = 0.04
_SET_UP_SHARE = 0.2


class CoupledDriver(Generic[_Groups]):
    def __init__(self, result: _Groups) -> None:
        self._joint, self._sampler = ChainDriver(result.runs[0]), result.problem.settings.sampler

    def is_compiled(self) -> bool:
        return is_compiled(self._sampler, coupled=True)

    def compile(self) -> None:
        compile_kernels(self._sampler, coupled=True)

    def prepare(self) -> dict[str, Any]:
        self._joint.prepare()
        return {}

    def goal_beyond(self, latest: _Groups) -> Goal:
        return Goal.beyond(_joint_run(latest))

    def play(self, before: _Groups, goal: Goal, seconds: float) -> _Groups:
        after = self._joint.play(_joint_run(before), goal, seconds)
        return replace(before, runs=(after,), status=after.status, seconds=after.seconds)

    def halted(self, latest: _Groups, *, failed: bool) -> _Groups:
        return replace(latest, runs=(self._joint.halted(latest.runs[0], failed=failed),))

    def rest(self) -> None:
        self._joint.rest()

    def seconds_to_goal(self, latest: _Groups, goal: Goal) -> float:
        return self._joint.seconds_to_goal(_joint_run(latest), goal)


def _joint_run(groups: GroupedPosterior) -> Result:
    return replace(groups.runs[0], status=groups.status, seconds=groups.seconds)


class _Goals:
    def __init__(self, groups: GroupedPosterior) -> None:
        self.each = [Goal.beyond(run)._replace(most_seconds=math.inf) for run in groups.runs]
        self.most_seconds = groups.seconds + (groups.problem.settings.max_seconds or math.inf)


class SeparateDriver(Generic[_Groups]):
    """Each job takes one group some way on. Its draws do not depend on how far each job goes."""

    def __init__(self, result: _Groups) -> None:
        self._settings, self._runs = result.problem.settings, list(result.runs)
        self._goals: _Goals | None = None
        self._batch: Batch[dict[str, Any]] | None = None
        self._in_batch: list[int] = []

    def is_compiled(self) -> bool:
        return all(is_compiled(method_of(run.problem.sampler)) for run in self._runs)

    def compile(self) -> None:
        for run in self._runs:
            compile_kernels(method_of(run.problem.sampler))

    def prepare(self) -> dict[str, Any]:
        return {}

    def goal_beyond(self, latest: _Groups) -> _Goals:
        return _Goals(latest)

    def play(self, before: _Groups, goal: _Goals, seconds: float) -> _Groups:
        started = time.perf_counter()
        if goal is not self._goals:
            self.rest()
            self._runs = [replace(run, status=Status.RUNNING) for run in before.runs]
            self._goals = goal
        if self._batch is None or self._batch.over:
            self._submit(goal)
        batch = cast(Batch[dict[str, Any]], self._batch)
        while not batch.over and (left := started + seconds - time.perf_counter()) > 0:
            if finished := batch.take(left):
                at = self._in_batch[finished[0]]
                self._runs[at] = replace(self._runs[at], **finished[1])
        spent = before.seconds + time.perf_counter() - started
        after = replace(before, runs=tuple(self._runs), seconds=spent)
        if spent < goal.most_seconds and not all(run.status.over for run in after.runs):
            return after
        after = self.halted(after, failed=False)
        return replace(after, status=Status.CONVERGED if after.converged else Status.STOPPED)

    def halted(self, latest: _Groups, *, failed: bool) -> _Groups:
        runs = (
            run
            if failed or run.status.over
            else replace(run, verdict=judge(run.problem, run.chains))
            for run in latest.runs
        )
        return replace(latest, runs=tuple(runs))

    def rest(self) -> None:
        if self._batch:
            self._batch.cancel()
        self._batch = None

    def seconds_to_goal(self, latest: _Groups, goal: _Goals) -> float:
        shares = [_share_done(run) for run in latest.runs]
        done = sum(shares) / len(shares)
        to_converge = (
            latest.seconds * (1 / done - 1) if done and self._settings.tolerance else math.inf
        )
        return min(to_converge, goal.most_seconds - latest.seconds)

    def _submit(self, goals: _Goals) -> None:
        self.rest()
        self._in_batch = [at for at, run in enumerate(self._runs) if not run.status.over]
        jobs = [(_without_data(self._runs[at]), goals.each[at]) for at in self._in_batch]
        seconds = _CLUSTER_JOB_SECONDS if self._settings.scheduler else _JOB_SECONDS
        self._batch = executor_for(self._settings).submit(_go_on, jobs, seconds)


def _share_done(run: Result) -> float:
    if run.status.over:
        return 1.0
    return min(run.draws / run.verdict.needed_draws, 1.0) if run.verdict else 0.0


def _without_data(run: Result) -> Result:
    """A job needs only the target, so no row and no person's name goes to a cluster."""
    nothing: Any = None
    return replace(run, problem=replace(run.problem, data=nothing, observations=nothing, group=""))


def _go_on(job: tuple[Result, Goal], seconds: float) -> dict[str, Any]:
    """Returns the fields of the run that have changed."""
    run, goal = job
    compile_kernels(method_of(run.problem.sampler))
    # A sampler of the job's own, so that 200 groups' tables are never held at once.
    sampler = copy.copy(run.problem.sampler)
    run = replace(run, problem=replace(run.problem, sampler=sampler))
    driver, started = ChainDriver(run), time.perf_counter()
    prepared = driver.prepare()
    end = started + max(seconds, (time.perf_counter() - started) / _SET_UP_SHARE)
    while True:
        run = driver.play(run, goal, _ROUND_SECONDS)
        if run.status.over or time.perf_counter() > end:
            changed = ("chains", "status", "verdict", "seconds")
            return prepared | {name: getattr(run, name) for name in changed}
