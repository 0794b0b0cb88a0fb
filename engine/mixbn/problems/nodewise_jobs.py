"""The work that is left on each block of targets, as jobs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from mixbn.arrays import Ints
from mixbn.diagnostics.convergence import RISK
from mixbn.preprocess.transitions import Transitions
from mixbn.run import workers
from mixbn.run.jobs import Job
from mixbn.run.tasks import Snapshot
from mixbn.samplers.nodewise import enumeration, sampling
from mixbn.samplers.nodewise.block import Block, Estimates
from mixbn.samplers.nodewise.priors import Priors, inclusion_chances
from mixbn.samplers.nodewise.regression import Design, Responses, make_design
from mixbn.samplers.nodewise.sampling import (
    FEWEST_STEPS,
    Attempt,
    ChainSettings,
    inverse_temperatures_for,
)
from mixbn.settings import Settings

_FIRST_PATIENCE, _LATER_PATIENCE = 64, 4
"""An attempt is given up after so many times its fewest steps, so others get their turn."""
_ready: set[bool] = set()
_Found = Estimates | None


class _Limits(NamedTuple):
    fewest_steps: Ints
    """[target]: counted steps before its chains may stop."""
    most_steps: Ints
    """[target]: warm-up included."""


@dataclass(frozen=True, eq=False)
class Blocks:
    observations: Transitions
    settings: Settings
    priors: Priors
    exact: bool
    size: int

    @property
    def shared(self) -> tuple[Design, ChainSettings]:
        return self._regression[0], self._chain_settings

    def is_compiled(self, tasks: Sequence[_Found]) -> bool:
        return self.exact in _ready

    def precompile(self, tasks: Sequence[_Found]) -> None:
        precompile(self.exact)

    def limits(self, tasks: Sequence[_Found]) -> _Limits:
        """First finish the targets that are left. If none is, double the steps of all."""
        steps, made = np.zeros((2, len(self.observations.targets)), np.int64)
        for at, found in enumerate(tasks):
            if found:
                rows = self._targets(at)
                steps[rows], made[rows] = found.steps, found.steps + found.warm_up
        most = np.maximum(made + (self.settings.iterations or 2**62), 2 * made)
        return _Limits(2 * steps if steps.all() else steps, most)

    def resumed(self, task: _Found) -> _Found:
        return task

    halted = resumed

    def jobs(self, tasks: Sequence[_Found], limits: _Limits) -> list[Job]:
        waiting = [job for at, found in enumerate(tasks) if (job := self._job(at, found, limits))]
        # No target gets a second attempt before all have had their first.
        return [job for job in waiting if tasks[job.task] is None] or waiting

    def converged(self, tasks: Sequence[_Found]) -> bool:
        return all(found and found.settled.all() for found in tasks)

    def seconds_left(self, latest: Snapshot[_Found], in_batch: float) -> float:
        ends = self.exact or self.settings.tolerance or self.settings.iterations
        return in_batch if ends else math.inf

    def _targets(self, block: int) -> Ints:
        stop = min((block + 1) * self.size, len(self.observations.targets))
        return np.arange(block * self.size, stop)

    def _job(self, at: int, found: _Found, limits: _Limits) -> Job | None:
        targets = self._targets(at)
        if self.exact:
            return None if found else Job(at, partial(solve, self._block(targets), []))
        attempts = {}
        for row, target in enumerate(targets):
            made, warm_up = (int(found.steps[row]), int(found.warm_up[row])) if found else (0, 0)
            settled = bool(found and found.settled[row])
            if not (settled and self.settings.tolerance and made >= limits.fewest_steps[target]):
                attempts[row] = self._attempt(
                    int(limits.most_steps[target]), made, warm_up, settled
                )
        if not (rows := [row for row, attempt in attempts.items() if attempt]):
            return None
        work = partial(solve, self._block(targets[rows]), [*filter(None, attempts.values())])
        return Job(at, work, partial(found.updated, np.array(rows))) if found else Job(at, work)

    def _attempt(self, limit: int, made: int, warm_up: int, settled: bool) -> Attempt | None:
        """What to try for a target whose chains have made so many counted steps, if anything."""
        settings, candidates = self.settings, self.priors.log_odds.shape[1]
        fewest = 2 * made or FEWEST_STEPS * (1 if candidates < 100 else 2)
        if settings.iterations and not settings.tolerance:
            fewest = limit
        # With half of the limit used up, another attempt could add little.
        if made and made + warm_up > 0.5 * limit:
            return None
        warm_up = min(fewest // 4, limit // 5) if settings.burn_in is None else settings.burn_in
        patience = _LATER_PATIENCE if made else _FIRST_PATIENCE
        most = limit - warm_up if settings.iterations else patience * fewest
        every_level = settings.tempering == "always" or (made > 0 and not settled)
        return Attempt(warm_up, min(fewest, most), most, every_level)

    @cached_property
    def _regression(self) -> tuple[Design, Responses]:
        seen = self.observations
        candidates = np.hstack([seen.beside, seen.before])
        return make_design(
            candidates, seen.after, seen.effective_count, self.priors.fan_in, self.settings
        )

    @property
    def _chain_settings(self) -> ChainSettings:
        settings, count = self.settings, self.observations.effective_count
        return ChainSettings(
            seed=int(settings.seed or 0),
            chains=settings.chains,
            inverse_temperatures=np.ones(1)
            if settings.tempering == "never"
            else inverse_temperatures_for(count),
            far_starts=settings.start == "random",
            tolerance=settings.verdict_tolerance,
            risk=RISK / len(self.observations.targets),
        )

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


def solve(
    block: Block, attempts: list[Attempt], design: Design, chain_settings: ChainSettings
) -> Estimates:
    """With an effort for each target, or exactly if there is none."""
    if attempts:
        return workers.in_turns(sampling.sample(block, attempts, design, chain_settings))
    return workers.in_turns(enumeration.solve(block, design))


def precompile(exact: bool) -> None:
    """Compile one method's kernels, or load them from the cache, by solving a toy problem."""
    if exact in _ready:
        return
    # On this thread: on the pool it would hold a core from other runs, and keep Ctrl-C waiting.
    with workers.as_job(lambda: False, has_core=True):
        noise = np.random.default_rng(0).normal(size=(10, 3))
        design, responses = make_design(noise, noise[:, :1], 10, 2, Settings())
        odds, sizes = np.zeros((2, 1, 3))
        block = Block(np.arange(1), *responses, odds, odds.astype(np.bool_), sizes)
        attempts = [] if exact else [Attempt(4, 16, 16, False)]
        solve(block, attempts, design, ChainSettings(0, 2, np.ones(2), True, 0.05, 0.01))
        inclusion_chances(odds[0], sizes[0])
        _ready.add(exact)
