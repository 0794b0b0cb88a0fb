"""What a Run needs of an analysis, and how chains over whole networks give it."""

import math
import time
from dataclasses import replace
from typing import Any, Protocol, TypeVar, cast

from mixbn.errors import InputError
from mixbn.run.convergence import judge
from mixbn.run.rehearsal import compile_kernels, is_compiled
from mixbn.run.result import Result
from mixbn.run.rounds import Goal, play_round
from mixbn.samplers.registry import method_of

_FIRST_ROUND_DRAWS = 2
_MOST_GROWTH = 16
_SMOOTHING = 0.3

_Snapshot = TypeVar("_Snapshot")


class Driver(Protocol[_Snapshot]):
    """Snapshots are frozen dataclasses with the fields `status`, `seconds` and `failure`.

    `compile`, `prepare`, `play` and `rest` are called on the run's own thread, and the others on
    any thread, so those must be quick.
    """

    def is_compiled(self) -> bool: ...

    def compile(self) -> None: ...

    def prepare(self) -> dict[str, Any]:
        """Do any slow set-up, which may be cancelled. Returns the fields that it changes."""

    def goal_beyond(self, latest: _Snapshot) -> Any:
        """Where to end, from here on. A goal has `most_seconds`, and is known by identity."""

    def play(self, before: _Snapshot, goal: Any, seconds: float) -> _Snapshot:
        """The snapshot about so much later. It may be dropped, and then be asked for again."""

    def halted(self, latest: _Snapshot, *, failed: bool) -> _Snapshot:
        """The snapshot to keep on a pause, a stop or a failure."""

    def rest(self) -> None:
        """Let go of threads and connections, as no round follows for now."""

    def seconds_to_goal(self, latest: _Snapshot, goal: Any) -> float:
        """An estimate; infinite if there is none."""


def driver_of(snapshot: Any) -> Driver[Any]:
    """A snapshot that is not a `Result` has a method `driver` that makes its own."""
    if not isinstance(snapshot, Result):
        return cast(Driver[Any], snapshot.driver())
    if snapshot.chains[0].record.scores.shape != snapshot.problem.sampler.shape:
        raise InputError("A coupled group cannot run alone. Continue the result of all groups.")
    return ChainDriver(snapshot)


class ChainDriver:
    def __init__(self, result: Result) -> None:
        self._problem = result.problem
        self._wanted = _FIRST_ROUND_DRAWS
        self._draws_a_second = 0.0

    def is_compiled(self) -> bool:
        return is_compiled(method_of(self._problem.sampler))

    def compile(self) -> None:
        compile_kernels(method_of(self._problem.sampler))

    def prepare(self) -> dict[str, Any]:
        self._problem.sampler.prepare()
        return {"exact_arrows": self._problem.sampler.exact_arrows}

    def goal_beyond(self, latest: Result) -> Goal:
        return Goal.beyond(latest)

    def play(self, before: Result, goal: Goal, seconds: float) -> Result:
        started = time.perf_counter()
        after = play_round(before, goal, self._wanted)
        made = after.chains[0].total_draws - before.chains[0].total_draws
        speed = made / (time.perf_counter() - started)
        self._draws_a_second += _SMOOTHING * (speed - self._draws_a_second)
        self._wanted = max(min(int(speed * seconds), _MOST_GROWTH * self._wanted), 1)
        if len(after.chains[0].discarded) > len(before.chains[0].discarded):
            # A restart makes each draw many times slower.
            self._wanted = _FIRST_ROUND_DRAWS
        return after

    def halted(self, latest: Result, *, failed: bool) -> Result:
        return latest if failed else replace(latest, verdict=judge(latest.problem, latest.chains))

    def rest(self) -> None:
        self._wanted = _FIRST_ROUND_DRAWS

    def seconds_to_goal(self, latest: Result, goal: Goal) -> float:
        draws_left = [goal.most_draws - latest.chains[0].total_draws]
        if latest.problem.settings.tolerance and latest.verdict:
            draws_left.append(max(latest.verdict.needed_draws, goal.fewest_draws) - latest.draws)
        seconds = [draws / self._draws_a_second for draws in draws_left if self._draws_a_second]
        return min(goal.most_seconds - latest.seconds, *seconds, math.inf)
