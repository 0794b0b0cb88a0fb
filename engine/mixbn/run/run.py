"""Chains in the background, and the controls over them."""

import math
import threading
import time
from dataclasses import replace
from typing import Any

from mixbn.errors import RunError
from mixbn.run.convergence import judge
from mixbn.run.posterior import Status
from mixbn.run.rehearsal import compile_kernels, is_compiled
from mixbn.run.result import Result
from mixbn.run.rounds import Goal, play_round

ROUND_SECONDS = 0.08
_FIRST_ROUND_DRAWS = 2
_MOST_GROWTH = 16
_SMOOTHING = 0.3


class Run:
    """Chains advance together in short rounds, and each round publishes a new snapshot.

    A driver thread exists only while they are sampling, so an idle run is just its snapshot.
    """

    def __init__(self, result: Result) -> None:
        """Take over a result, such as a loaded one, without sampling yet."""
        self._changed = threading.Condition()
        self._driving = self._prepared = False
        self._error: BaseException | None = None
        self._latest = replace(result, status=Status.PAUSED) if result.status.busy else result
        self._goal = Goal.beyond(result)
        self._draws_a_second = 0.0

    def snapshot(self) -> Result:
        """The results so far. They stay as they are while the run goes on."""
        return self._latest

    def pause(self) -> None:
        """Halt at once, until `resume`."""
        self._halt(Status.PAUSED)

    def resume(self) -> None:
        with self._changed:
            if self._latest.status is Status.PAUSED:
                self._go()

    def stop(self) -> Result:
        """End the run, and keep its draws."""
        self._halt(Status.STOPPED)
        return self._latest

    def run_longer(self) -> None:
        """Go on to at least twice the draws, and then to convergence. Any limits start afresh."""
        with self._changed:
            if self._latest.status.over:
                self._goal = Goal.beyond(self._latest)
                self._go()

    def wait(self, timeout: float | None = None) -> Result:
        """Block until the run is over. Raises RunError if it failed, and TimeoutError."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._latest.status.over, timeout):
                raise TimeoutError(f"The run is still {self._latest.status}.")
            if self._latest.status is Status.FAILED:
                raise RunError(self._latest.failure) from self._error
            return self._latest

    @property
    def seconds_left(self) -> float | None:
        """An estimate of the sampling time to whichever end is nearest, once one can be made."""
        latest, goal = self._latest, self._goal
        draws_left = [goal.most_draws - latest.chains[0].total_draws]
        if latest.problem.settings.tolerance and latest.verdict:
            draws_left.append(max(latest.verdict.needed_draws, goal.fewest_draws) - latest.draws)
        seconds = [draws / self._draws_a_second for draws in draws_left if self._draws_a_second]
        nearest = min(goal.most_seconds - latest.seconds, *seconds, math.inf)
        return (
            0.0
            if latest.status is Status.CONVERGED
            else max(nearest, 0.0)
            if nearest < math.inf
            else None
        )

    @property
    def progress(self) -> float:
        """The estimated share of the sampling time that has passed."""
        spent, left = self._latest.seconds, self.seconds_left
        return spent / (spent + left) if spent and left is not None else 0.0

    def _publish(self, **changes: Any) -> None:
        with self._changed:
            self._latest = replace(self._latest, **changes)
            self._changed.notify_all()

    def _go(self) -> None:
        ready = is_compiled(self._latest.problem.settings.sampler)
        self._publish(status=Status.RUNNING if ready else Status.COMPILING, failure=None)
        if not self._driving:
            self._driving = True
            threading.Thread(target=self._drive, name="mixbn-run", daemon=True).start()

    def _halt(self, status: Status, failure: str | None = None) -> None:
        with self._changed:
            latest = self._latest
            if not latest.status.over and latest.status is not status:
                verdict = latest.verdict if failure else judge(latest.problem, latest.chains)
                self._publish(status=status, verdict=verdict, failure=failure)

    def _drive(self) -> None:
        try:
            self._get_ready()
            draws = _FIRST_ROUND_DRAWS
            while self._carry_on():
                draws = self._round(draws)
        except Exception as error:
            with self._changed:
                self._error, self._driving = error, False
                self._halt(Status.FAILED, f"{type(error).__name__}: {error}".rstrip(":. ") + ".")

    def _get_ready(self) -> None:
        problem = self._latest.problem
        compile_kernels(problem.settings.sampler)
        with self._changed:
            if self._latest.status is Status.COMPILING:
                self._publish(status=Status.RUNNING)
        if not self._prepared:
            started = time.perf_counter()
            problem.sampler.prepare()
            self._prepared = True
            seconds = self._latest.seconds + time.perf_counter() - started
            self._publish(seconds=seconds, exact_arrows=problem.sampler.exact_arrows)

    def _carry_on(self) -> bool:
        with self._changed:
            self._driving = self._latest.status.busy
            return self._driving

    def _round(self, wanted: int) -> int:
        """Play one round, and return how many draws should make the next."""
        before, goal = self._latest, self._goal
        after = play_round(replace(before, status=Status.RUNNING), goal, wanted)
        with self._changed:
            # After a pause or a stop the round is dropped; going on would draw it again.
            if self._latest.status is Status.RUNNING and self._goal is goal:
                self._latest = after
                self._changed.notify_all()
        made = after.chains[0].total_draws - before.chains[0].total_draws
        speed = made / (after.seconds - before.seconds)
        self._draws_a_second += _SMOOTHING * (speed - self._draws_a_second)
        if len(after.chains[0].discarded) > len(before.chains[0].discarded):
            # A restart makes each draw many times slower.
            return _FIRST_ROUND_DRAWS
        return max(min(int(speed * ROUND_SECONDS), _MOST_GROWTH * wanted), 1)
