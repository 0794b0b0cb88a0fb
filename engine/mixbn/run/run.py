"""Chains in the background, and the controls over them."""

import math
import threading
import time
from dataclasses import replace
from typing import Any, NamedTuple

from mixbn.errors import RunError
from mixbn.run import workers
from mixbn.run.convergence import judge, next_check
from mixbn.run.posterior import Status
from mixbn.run.rehearsal import compile_kernels, is_compiled
from mixbn.run.result import Result

ROUND_SECONDS = 0.08
_FIRST_ROUND_DRAWS = 2
_MOST_GROWTH = 16
_MOST_ROUND_BYTES = 2**24


class _Goal(NamedTuple):
    fewest_draws: int
    most_draws: float
    most_seconds: float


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
        sampler, settings = result.problem.sampler, result.problem.settings
        self._goal = _Goal(0, sampler.most_draws or math.inf, settings.max_seconds or math.inf)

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
            latest = self._latest
            if not latest.status.over:
                return
            sampler, settings = latest.problem.sampler, latest.problem.settings
            self._goal = _Goal(
                fewest_draws=2 * latest.draws,
                most_draws=latest.draws + (sampler.most_draws or math.inf),
                most_seconds=latest.seconds + (settings.max_seconds or math.inf),
            )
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
    def progress(self) -> float:
        """An estimate of the share done, by whichever end of the run is nearest."""
        latest, goal = self._latest, self._goal
        converging = latest.verdict.progress if latest.verdict else 0.0
        if goal.fewest_draws:
            converging = min(converging, latest.draws / goal.fewest_draws)
        if not latest.problem.settings.tolerance:
            converging = 0.0
        limits = latest.draws / goal.most_draws, latest.seconds / goal.most_seconds
        return min(max(converging, *limits), 1.0)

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
            if not latest.status.over:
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
        """Advance every chain, and return how many draws should make the next round."""
        started = time.perf_counter()
        before, goal = self._latest, self._goal
        problem, sampler = before.problem, before.problem.sampler
        check_at = min(next_check(before.draws, sampler.fewest_draws), goal.most_draws)
        room = sampler.warm_up_draws - before.chains[0].warm_up.draws or check_at - before.draws
        draws = int(min(wanted, room, max(_MOST_ROUND_BYTES // problem.target.allowed.size, 1)))
        chains = tuple(
            workers.run_all(
                lambda chain: chain.advanced(sampler, draws),
                before.chains,
                problem.settings.threads,
            )
        )
        sampling = time.perf_counter() - started
        counted = chains[0].record.draws
        spent = counted >= goal.most_draws or before.seconds + sampling >= goal.most_seconds
        verdict, status = before.verdict, Status.RUNNING
        if spent or counted == check_at:
            verdict = judge(problem, chains)
            may_stop = spent or (problem.settings.tolerance and counted >= goal.fewest_draws)
            if verdict and verdict.converged and may_stop:
                status = Status.CONVERGED
            elif spent:
                status = Status.STOPPED
        seconds = before.seconds + time.perf_counter() - started
        with self._changed:
            # After a pause or a stop the round is dropped; going on would draw it again.
            if self._latest.status is Status.RUNNING:
                self._publish(chains=chains, verdict=verdict, status=status, seconds=seconds)
        return max(min(int(draws * ROUND_SECONDS / sampling), _MOST_GROWTH * wanted), 1)
