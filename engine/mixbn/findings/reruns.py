"""Further fits, with a time limit each and one measure of progress."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from mixbn.diary.diary import Diary
from mixbn.errors import InputError
from mixbn.knowledge import parse_beliefs
from mixbn.problems.single import NetworkProblem
from mixbn.results.single import Result
from mixbn.run import lockstep
from mixbn.run.executors import executor_for
from mixbn.run.tasks import Tasks
from mixbn.sampler_registry import CONTROLS
from mixbn.settings import MODES, Settings

Progress = Callable[[float], None] | None
"""Is told the share of the work that is done. It may raise an error to cancel."""
_Outcome = TypeVar("_Outcome")
_POLL_SECONDS = 0.1
_SAMPLING = ("sampler", "tolerance", "iterations", *CONTROLS)


def report(progress: Progress, share: float) -> None:
    if progress:
        progress(share)


def default_sampling(settings: Settings, **changes: Any) -> Settings:
    """The same model under the default sampler, which suits any mode and size."""
    return settings.replace(**{name: Settings.param[name].default for name in _SAMPLING} | changes)


def in_mode(settings: Settings, mode: str, data: Diary) -> Settings:
    """The settings for another mode, without knowledge of edges that it cannot have."""
    settings = settings.replace(mode=mode)
    knowledge = [
        tuple(belief)
        for belief in parse_beliefs(settings.knowledge)
        if MODES[mode][belief.lag] or belief.parent in data.roles.covariates
    ]
    return settings.replace(knowledge=knowledge)


def rerun_settings(result: Result, seconds: float, **changes: Any) -> Settings:
    if not isinstance(seconds, int | float) or not 0 < seconds < math.inf:
        raise InputError(f"'seconds' must be a number above 0, not {seconds!r}.")
    return default_sampling(result.problem.settings, max_seconds=seconds, **changes)


def rerun(data: Diary, settings: Settings) -> Result:
    """One whole network, with any groups pooled. It is the body of a job."""
    return _sampled(NetworkProblem.build(data, settings))


def refit(problem: NetworkProblem, steps: int) -> Result:
    """Chains on a changed problem. No seed or clock has a say, so its findings never change."""
    settings = default_sampling(
        problem.settings, seed=0, chains=Settings.chains, iterations=steps, max_seconds=None
    )
    return _sampled(replace(problem, settings=settings))


def _sampled(problem: NetworkProblem) -> Result:
    chains = lockstep.sample(problem.new_tasks()[0])
    return Result(Tasks([chains]), chains.status, chains.seconds, problem=problem)


def for_jobs(data: Diary, settings: Settings) -> Diary:
    """What jobs get of a diary. Names and unused columns never go to a cluster."""
    return data.anonymous() if settings.scheduler else data


def run_jobs(
    work: Callable[..., _Outcome],
    jobs: Sequence[Any],
    settings: Settings,
    progress: Progress,
    *shared: Any,
) -> list[_Outcome]:
    """The outcomes in order, from this computer's threads or the settings' cluster."""
    report(progress, 0.0)
    outcomes: dict[int, _Outcome] = {}
    with executor_for(settings).submit(work, jobs, *shared) as batch:
        while not batch.over:
            report(progress, batch.progress)
            if finished := batch.take(_POLL_SECONDS):
                outcomes[finished[0]] = finished[1]
    report(progress, 1.0)
    return [outcomes[index] for index in range(len(jobs))]
