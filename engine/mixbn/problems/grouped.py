"""A network for each group: coupled ones in one set of chains, or separate ones as jobs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

from mixbn.diary.diary import Diary
from mixbn.errors import InputError
from mixbn.model.building import build_posterior, check_item_count, given
from mixbn.model.coupled_posterior import couple
from mixbn.model.coupling import marginal_log_odds
from mixbn.model.posterior import GraphPosterior
from mixbn.preprocess.observations import prepare_groups
from mixbn.problems.base import seeded
from mixbn.problems.single import NetworkProblem
from mixbn.run import lockstep, precompile
from mixbn.run.chain_set import ChainSet, StoppingRule
from mixbn.run.jobs import Job, JobsDriver, Workload
from mixbn.run.lockstep import LockstepDriver
from mixbn.run.status import Status
from mixbn.run.tasks import Driver, Snapshot, Tasks
from mixbn.samplers.factory import make_sampler
from mixbn.settings import MODES, Settings

_JOB_SECONDS, _CLUSTER_JOB_SECONDS = 0.12, 5.0
MOST_EDGES = 2_000_000
"""In all groups together. A chain keeps up to 230 bytes of each, so four take up to 2 GB."""


@dataclass(frozen=True, eq=False)
class GroupedProblem(NetworkProblem, Workload):
    """Its own observations and posterior are those of all groups pooled.

    Its graph prior is that of each separate group, or of the hypernetwork.
    """

    parts: dict[str, NetworkProblem] = field(kw_only=True)

    @classmethod
    def build(cls, data: Diary, settings: Settings, saved: Sequence[GraphPosterior] = ()) -> Self:
        """`saved` has the pooled posterior, and then each group's."""
        settings, coupled = seeded(settings), settings.pooling == "coupled"
        _check(data, settings)
        seen = prepare_groups(data, settings, lagged=MODES[settings.mode].lagged)
        if saved:
            pooled, *posteriors = saved
        else:
            pooled = build_posterior(seen.pooled, settings, data.roles)
            prior = pooled.prior
            if coupled:
                prior = prior._replace(log_odds=marginal_log_odds(prior))
            posteriors = [given(prior, own, settings) for own in seen.groups.values()]
        parts = {
            name: NetworkProblem(data.of_group(name), settings, own, posterior, name)
            for (name, own), posterior in zip(seen.groups.items(), posteriors, strict=True)
        }
        return cls(data, settings, seen.pooled, pooled, parts=parts)

    @property
    def coupled(self) -> bool:
        return bool(self.settings.pooling == "coupled")

    def new_tasks(self) -> Tasks[ChainSet]:
        posteriors = [part.posterior for part in self.parts.values()]
        sampled = [couple(self.posterior, posteriors)] if self.coupled else posteriors
        samplers = [make_sampler(posterior, self.settings) for posterior in sampled]
        return Tasks(ChainSet.new(sampler, 1 / len(samplers)) for sampler in samplers)

    def driver(self, tasks: Tasks[ChainSet]) -> Driver:
        if self.coupled:
            return LockstepDriver(tasks[0].sampler)
        return JobsDriver(self, tasks, {precompile.for_chains(task.sampler) for task in tasks})

    def shared(self) -> tuple[float]:
        """How long each job takes its group on."""
        return (_CLUSTER_JOB_SECONDS if self.settings.scheduler else _JOB_SECONDS,)

    def limits(self, tasks: Sequence[ChainSet]) -> list[StoppingRule]:
        return [task.stopping_rule()._replace(most_seconds=math.inf) for task in tasks]

    def resumed(self, task: ChainSet) -> ChainSet:
        return replace(task, status=Status.RUNNING)

    def jobs(self, tasks: Sequence[ChainSet], limits: list[StoppingRule]) -> list[Job]:
        return [
            Job(at, partial(_advance, task, limits[at]), partial(replace, sampler=task.sampler))
            for at, task in enumerate(tasks)
            if not task.status.over
        ]

    def halted(self, task: ChainSet) -> ChainSet:
        return task if task.status.over else task.diagnosed()

    def seconds_left(self, latest: Snapshot[ChainSet], in_batch: float) -> float:
        done = sum(map(_share_done, latest.tasks)) / len(latest.tasks)
        return latest.seconds * (1 / done - 1) if done and self.settings.tolerance else math.inf


def _advance(task: ChainSet, rule: StoppingRule, seconds: float) -> ChainSet:
    """The sampler does not change, so it is not sent back."""
    nothing: Any = None
    return replace(lockstep.sample(task, rule, seconds), sampler=nothing)


def _share_done(task: ChainSet) -> float:
    if task.status.over:
        return 1.0
    return min(task.draws / task.verdict.needed_draws, 1.0) if task.verdict else 0.0


def _check(data: Diary, settings: Settings) -> None:
    items, groups = len(data.roles.columns), len(data.groups)
    check_item_count(items)
    edges = groups * items**2 * (1 + MODES[settings.mode].lagged)
    if edges > MOST_EDGES:
        raise InputError(
            f"{groups} groups of {items} items have {edges:,} possible edges, and the limit is "
            f"{MOST_EDGES:,}. Choose fewer items or groups, or pool the groups.",
            option="group",
        )
    if settings.pooling == "coupled" and settings.prior == "poisson":
        raise InputError(
            "A hypernetwork takes the sparse or the uniform prior, not the Poisson one. Change the "
            "prior, or fit the groups separately.",
            option="prior",
        )
