"""What a run by target is about, which method serves it, and how it is cut into blocks."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from mixbn.diary.diary import Diary
from mixbn.errors import InputError
from mixbn.model.building import MAX_ITEMS
from mixbn.preprocess.transitions import Transitions, transitions
from mixbn.problems.base import Problem, seeded
from mixbn.problems.nodewise_jobs import Blocks
from mixbn.run.jobs import JobsDriver
from mixbn.run.tasks import Driver, Tasks
from mixbn.sampler_registry import SAMPLERS
from mixbn.samplers.nodewise.block import Estimates
from mixbn.samplers.nodewise.enumeration import count_sets, enumeration_cost
from mixbn.samplers.nodewise.priors import Priors, make_priors
from mixbn.settings import Settings

MOST_TARGETS = 20_000
MOST_PAIRS = 10_000_000
"""Targets × candidates."""
_MOST_WITH_REGULATORS = 100
"""With more items, whole networks would spend their time on edges that are ruled out."""
# Costs are in parent sets scored, of which a core does about half a billion a second.
_QUICK_COST = 1e9
_MOST_EXACT_COST = 1e13
_MOST_TARGET_COST = 5e10
_JOB_COST = 2e8
_BLOCK_SIZES = (8, 256)


def is_by_target(data: Diary, settings: Settings) -> bool:
    """Whether this engine should take the analysis. It refuses groups, if it has to take them."""
    roles = data.roles
    is_large = len(roles.columns) > MAX_ITEMS
    if roles.regulators and not roles.group:
        is_large |= len(roles.items) > _MOST_WITH_REGULATORS
    return settings.mode == "dynamic" and (settings.score == "nig" or is_large)


@dataclass(frozen=True, eq=False)
class NodewiseProblem(Problem):
    """Its tasks are the estimates of blocks of targets, or None until a block has any."""

    observations: Transitions
    priors: Priors
    exact: bool
    block_size: int

    @classmethod
    def build(cls, data: Diary, settings: Settings) -> Self:
        _check_settings(data, settings)
        settings = seeded(settings)
        seen = transitions(data, settings)
        _check_size(seen)
        priors = make_priors(seen, settings)
        exact = _should_enumerate(priors, settings)
        return cls(data, settings, seen, priors, exact, _block_size(priors, exact))

    def new_tasks(self) -> Tasks[Estimates | None]:
        return Tasks([None] * math.ceil(len(self.observations.targets) / self.block_size))

    def driver(self, tasks: Tasks[Estimates | None]) -> Driver:
        workload = Blocks(
            self.observations, self.settings, self.priors, self.exact, self.block_size
        )
        return JobsDriver(workload, tasks)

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


def _check_settings(data: Diary, settings: Settings) -> None:
    settings.check_combination()
    if settings.mode != "dynamic":
        raise InputError("Only a dynamic network can be solved target by target.", option="mode")
    if data.roles.group:
        raise InputError(
            f"Groups can be compared only with the bge score and at most {MAX_ITEMS} items. "
            "Leave out the group column, or fit each group's rows alone.",
            option="group",
        )
    entry = SAMPLERS[settings.sampler]
    if not (entry.enumerates_targets or entry.samples_targets):
        message = f"{entry.why_not_by_target} Choose auto, exact, or structure for chains."
        raise InputError(message, option="sampler")
    if entry.samples_targets and (settings.iterations or math.inf) <= (settings.burn_in or 0):
        message = f"{settings.iterations:,} iterations leave no step after the warm-up."
        raise InputError(message, option="iterations")


def _check_size(seen: Transitions) -> None:
    targets, columns = len(seen.targets), len(seen.regulators) + len(seen.covariates)
    if targets > MOST_TARGETS:
        message = f"There are {targets:,} items, and the limit is {MOST_TARGETS:,}. Choose fewer."
        raise InputError(message, option="items")
    if targets * columns > MOST_PAIRS:
        raise InputError(
            f"{targets:,} targets with {columns:,} possible parents each are more than the limit "
            f"of {MOST_PAIRS:,} pairs. Name at most {MOST_PAIRS // targets:,} regulators and "
            "covariates, or choose fewer items.",
            option="regulators",
        )


def _should_enumerate(priors: Priors, settings: Settings) -> bool:
    (targets, columns), fan_in = priors.log_odds.shape, priors.fan_in
    entry, cost = SAMPLERS[settings.sampler], enumeration_cost(columns, fan_in)
    if not entry.samples_targets:
        if cost > _MOST_TARGET_COST or cost * targets > _MOST_EXACT_COST:
            sets = count_sets(columns, fan_in)
            many = f"{sets:.1g}" if sets < 1e100 else "over 1e+100"
            raise InputError(
                f"The exact method would have to list {many} parent sets for each of {targets:,} "
                "targets. Lower the fan-in, name fewer regulators, or use the auto sampler.",
                option="sampler",
            )
        return True
    # About twice what chains were measured to cost, as an exact answer is worth a little wait.
    chains_cost = max(20_000, 100 * columns) * (columns + 100)
    return entry.enumerates_targets and bool(cost < chains_cost or cost * targets < _QUICK_COST)


def _block_size(priors: Priors, exact: bool) -> int:
    """A fraction of a second's work, but enough targets to share each projection."""
    targets, columns = priors.log_odds.shape
    if not exact:
        return max(min(16, 2000 // columns, targets // 16), 1)
    size = np.clip(_JOB_COST // enumeration_cost(columns, priors.fan_in), *_BLOCK_SIZES)
    return min(int(size), math.ceil(targets / 4))
