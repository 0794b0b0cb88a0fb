"""A dynamic network whose targets are solved apart, a block of them to a job."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np

from mixbn.arrays import Ints
from mixbn.diagnostics.convergence import RISK
from mixbn.diary.diary import Diary
from mixbn.preprocess.transitions import Transitions, transitions
from mixbn.problems import nodewise_plan as plan
from mixbn.problems.base import Problem, seeded
from mixbn.run import precompile, workers
from mixbn.run.jobs import Job, JobsDriver, Workload
from mixbn.run.tasks import Driver, Snapshot, Tasks
from mixbn.samplers.nodewise import sampling
from mixbn.samplers.nodewise.block import Block, Estimates
from mixbn.samplers.nodewise.priors import Priors, make_priors
from mixbn.samplers.nodewise.regression import Design, Responses, make_design
from mixbn.samplers.nodewise.sampling import (
    ChainSettings,
)
from mixbn.settings import Settings

_Found = Estimates | None


class _Limits(NamedTuple):
    fewest_steps: Ints
    """[target]: counted steps before its chains may stop."""
    most_steps: Ints
    """[target]: warm-up included."""


@dataclass(frozen=True, eq=False)
class NodewiseProblem(Problem, Workload):
    """Its tasks are the estimates of blocks of targets, or None until a block has any."""

    observations: Transitions
    priors: Priors
    exact: bool
    block_size: int

    @classmethod
    def build(cls, data: Diary, settings: Settings) -> Self:
        plan.check_settings(data, settings)
        settings = seeded(settings)
        seen = transitions(data, settings)
        plan.check_size(seen)
        priors = make_priors(seen, settings)
        exact = plan.should_enumerate(priors, settings)
        return cls(data, settings, seen, priors, exact, plan.block_size(priors, exact))

    def new_tasks(self) -> Tasks[_Found]:
        return Tasks([None] * math.ceil(len(self.observations.targets) / self.block_size))

    def driver(self, tasks: Tasks[_Found]) -> Driver:
        return JobsDriver(self, tasks, {precompile.for_targets(self.exact)})

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """The names of the candidates."""
        return (*self.observations.covariates, *self.observations.regulators)

    @property
    def fan_in(self) -> int:
        return self.priors.fan_in

    @property
    def no_estimates(self) -> Estimates:
        """Those of no target, which show each field's type and further axes."""
        return Estimates.empty((0, len(self.sources)), 0 if self.exact else self.settings.chains)

    def shared(self) -> tuple[Design, ChainSettings]:
        settings, seen = self.settings, self.observations
        ladder = sampling.inverse_temperatures_for(seen.effective_count)
        return self._regression[0], ChainSettings(
            seed=int(settings.seed or 0),
            chains=settings.chains,
            inverse_temperatures=ladder[:1] if settings.tempering == "never" else ladder,
            far_starts=settings.start == "random",
            tolerance=settings.verdict_tolerance,
            risk=RISK / len(seen.targets),
        )

    def limits(self, tasks: Sequence[_Found]) -> _Limits:
        """First finish the targets that are left. If none is, double the steps of all."""
        steps, made = np.zeros((2, len(self.observations.targets)), np.int64)
        for at, found in enumerate(tasks):
            if found:
                rows = self._targets(at)
                steps[rows], made[rows] = found.steps, found.steps + found.warm_up
        most = np.maximum(made + (self.settings.iterations or 2**62), 2 * made)
        return _Limits(2 * steps if steps.all() else steps, most)

    def jobs(self, tasks: Sequence[_Found], limits: _Limits) -> list[Job]:
        waiting = [job for at, found in enumerate(tasks) if (job := self._job(at, found, limits))]
        # No target gets a second attempt before all have had their first.
        return [job for job in waiting if tasks[job.task] is None] or waiting

    def seconds_left(self, latest: Snapshot[_Found], in_batch: float) -> float:
        ends = self.exact or self.settings.tolerance or self.settings.iterations
        return in_batch if ends else math.inf

    def _targets(self, block: int) -> Ints:
        stop = min((block + 1) * self.block_size, len(self.observations.targets))
        return np.arange(block * self.block_size, stop)

    def _job(self, at: int, found: _Found, limits: _Limits) -> Job | None:
        targets = self._targets(at)
        if self.exact:
            return None if found else Job(at, partial(_solve, self._block(targets), []))
        attempts = {}
        for row, target in enumerate(targets):
            made, warm_up = (int(found.steps[row]), int(found.warm_up[row])) if found else (0, 0)
            settled, limit = bool(found and found.settled[row]), int(limits.most_steps[target])
            if settled and self.settings.tolerance and made >= limits.fewest_steps[target]:
                continue
            candidates = len(self.sources)
            if tried := plan.next_attempt(self.settings, candidates, limit, made, warm_up, settled):
                attempts[row] = tried
        if not len(rows := np.array([*attempts])):
            return None
        work = partial(_solve, self._block(targets[rows]), [*attempts.values()])
        return Job(at, work, partial(found.updated, rows)) if found else Job(at, work)

    @cached_property
    def _regression(self) -> tuple[Design, Responses]:
        seen = self.observations
        candidates = np.hstack([seen.beside, seen.before])
        return make_design(candidates, seen.after, seen.effective_count, self.fan_in, self.settings)

    def _block(self, targets: Ints) -> Block:
        odds, responses = self.priors.log_odds[targets], self._regression[1]
        required = np.isposinf(odds)
        return Block(
            targets=targets,
            cross=responses.cross[targets],
            own=responses.own[targets],
            unit=responses.unit[targets],
            log_odds=np.where(required, -np.inf, odds),
            required=required,
            size_prior=self.priors.sizes[self.priors.kinds[targets]],
        )


def _solve(block: Block, *arguments: Any) -> Estimates:
    return workers.in_turns(sampling.solve(block, *arguments))
