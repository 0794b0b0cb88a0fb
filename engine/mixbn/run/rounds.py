"""One round of a run: every chain advances by the same draws, and may then be judged."""

import math
import time
from dataclasses import replace
from typing import NamedTuple, Self

from mixbn.run import workers
from mixbn.run.convergence import judge, next_check
from mixbn.run.posterior import Status
from mixbn.run.result import Result

_MOST_ROUND_BYTES = 2**24


class Goal(NamedTuple):
    fewest_draws: int
    """Counted draws before convergence may end the run."""
    most_draws: float
    """Warm-up included."""
    most_seconds: float

    @classmethod
    def beyond(cls, result: Result) -> Self:
        """Double the draws, with the settings' limits counted from here."""
        problem = result.problem
        return cls(
            fewest_draws=2 * result.draws,
            most_draws=result.chains[0].total_draws + (problem.sampler.most_draws or math.inf),
            most_seconds=result.seconds + (problem.settings.max_seconds or math.inf),
        )


def play_round(before: Result, goal: Goal, wanted: int) -> Result:
    """The result up to `wanted` draws later. It stops short at a check, so none is ever missed."""
    started = time.perf_counter()
    problem, sampler, chain = before.problem, before.problem.sampler, before.chains[0]
    check_at = next_check(before.draws, sampler.fewest_draws)
    room = min(chain.warm_up_left or check_at - before.draws, goal.most_draws - chain.total_draws)
    draws = int(min(wanted, room, max(_MOST_ROUND_BYTES // math.prod(sampler.shape), 1)))
    chains = workers.run_all(
        lambda chain: chain.advanced(sampler, draws), before.chains, problem.settings.threads
    )
    after = replace(before, chains=tuple(chains))
    out_of_time = before.seconds + time.perf_counter() - started >= goal.most_seconds
    if out_of_time or chains[0].total_draws >= goal.most_draws:
        after = replace(after, verdict=judge(problem, chains))
        after = replace(after, status=Status.CONVERGED if after.converged else Status.STOPPED)
    elif after.draws == check_at:
        after = _checked(replace(after, verdict=judge(problem, chains)), goal)
    return replace(after, seconds=before.seconds + time.perf_counter() - started)


def _checked(result: Result, goal: Goal) -> Result:
    """End the run if it has converged. If not, the sampler may choose a better way on."""
    sampler, verdict, chains = result.problem.sampler, result.verdict, result.chains
    if verdict is None or verdict.converged:
        may_stop = result.problem.settings.tolerance and result.draws >= goal.fewest_draws
        return replace(result, status=Status.CONVERGED) if may_stop else result
    states = [chain.state for chain in chains]
    restart = sampler.restart(states, result.draws, verdict.precision, verdict.stuck)
    if not restart or chains[0].total_draws + 2 * restart.warm_up_draws > goal.most_draws:
        return result
    fresh = (
        chain.restarted(sampler, state, restart.warm_up_draws)
        for chain, state in zip(chains, restart.states, strict=True)
    )
    return replace(result, chains=tuple(fresh), verdict=None)
