"""An analysis in the background, and the controls over it."""

import contextlib
import math
import threading
import time
from concurrent.futures import CancelledError
from dataclasses import replace
from typing import Any, Generic, TypeVar, cast
from weakref import WeakSet

from mixbn._numba.cancellation import watching
from mixbn.errors import InputError, RunError
from mixbn.run import precompile
from mixbn.run.status import Status
from mixbn.run.tasks import Driver

_Snapshot = TypeVar("_Snapshot")

ROUND_SECONDS = 0.08
_GRACE_SECONDS = 2
"""Past the time limit, a round may still end by itself, and then counts."""
MOST_RUNS = 100
"""Sampling at once in one process. Paused and finished runs do not count."""
_started: "WeakSet[Run[Any]]" = WeakSet()
_starting = threading.Lock()


class Run(Generic[_Snapshot]):
    """The analysis advances in short rounds, and each round publishes a new snapshot.

    The run has a thread only while it is sampling, so an idle run is just its snapshot.
    """

    def __init__(self, result: _Snapshot) -> None:
        """Take over a result, such as a loaded one, without sampling yet."""
        self._changed = threading.Condition()
        self._driving = self._prepared = False
        self._error: BaseException | None = None
        self._began = 0.0
        """When the set-up or the round in hand did."""
        self._latest: Any = result
        self._driver: Driver = cast(Any, result).driver()
        if cast(Any, result).status.busy:
            self._publish(status=Status.PAUSED)
        self._rule = self._driver.stopping_rule(self._latest)

    def snapshot(self) -> _Snapshot:
        """The results so far. They stay as they are while the run goes on."""
        return cast(_Snapshot, self._latest)

    def pause(self) -> None:
        """Halt at once, until `resume`."""
        self._halt(Status.PAUSED)

    def resume(self) -> None:
        with self._changed:
            if self._latest.status is Status.PAUSED:
                self._go()

    def stop(self) -> _Snapshot:
        """End the run, and keep its draws."""
        self._halt(Status.STOPPED)
        return self.snapshot()

    def run_longer(self) -> None:
        """Go on to at least twice the draws, and then to convergence. Any limits start afresh."""
        with self._changed:
            if self._latest.status.over:
                self._rule = self._driver.stopping_rule(self._latest)
                self._go()

    def wait(self, timeout: float | None = None) -> _Snapshot:
        """Block until the run is over. Raises RunError if it failed, and TimeoutError."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._latest.status.over, timeout):
                raise TimeoutError(f"The run is still {self._latest.status}.")
            if self._latest.status is Status.FAILED:
                raise RunError(self._latest.failure) from self._error
            return self.snapshot()

    @property
    def seconds_left(self) -> float | None:
        """An estimate of the sampling time to whichever end is nearest, once one can be made."""
        latest = self._latest
        if latest.status is Status.CONVERGED:
            return 0.0
        allowed = self._rule.most_seconds - latest.seconds
        seconds = min(self._driver.seconds_left(latest, self._rule), allowed)
        return max(seconds, 0.0) if seconds < math.inf else None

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
        ready = precompile.are_done(self._driver.toy_runs)
        with _starting:
            if sum(run._latest.status.busy for run in _started) >= MOST_RUNS:
                raise InputError(
                    f"{MOST_RUNS} runs are sampling already, which is the limit. Try again once "
                    "one of them has ended."
                )
            _started.add(self)
            self._publish(status=Status.RUNNING if ready else Status.COMPILING, failure=None)
        if not self._driving:
            self._driving = True
            threading.Thread(target=self._drive, name="mixbn-run", daemon=True).start()

    def _halt(self, status: Status, failure: str | None = None) -> None:
        with self._changed:
            latest = self._latest
            if not latest.status.over and latest.status is not status:
                tasks = self._driver.halted(latest.tasks, failed=bool(failure))
                self._publish(tasks=tasks, status=status, failure=failure)

    def _drive(self) -> None:
        try:
            self._compile()
            while self._carry_on():
                # A pause or a stop cancels the set-up or the round. Going on begins it again.
                with contextlib.suppress(CancelledError), watching(self._is_dropped):
                    self._sample()
        except Exception as error:
            with self._changed:
                self._error, self._driving = error, False
                kind = (
                    "" if isinstance(error, InputError | RunError) else f"{type(error).__name__}: "
                )
                self._halt(Status.FAILED, f"{kind}{error}".rstrip(":. ") + ".")

    def _is_dropped(self) -> bool:
        """A table or a single draw can take minutes, so the time limit is watched within them."""
        with self._changed:
            spent = self._latest.seconds + time.perf_counter() - self._began
            if self._latest.status.busy and spent > self._rule.most_seconds + _GRACE_SECONDS:
                self._publish(seconds=spent)
                self._halt(Status.STOPPED)
            return not self._latest.status.busy

    def _sample(self) -> None:
        try:
            while self._latest.status.busy:
                if self._prepared:
                    self._round()
                else:
                    self._prepare()
        finally:
            self._driver.rest()

    def _compile(self) -> None:
        precompile.do_once(self._driver.toy_runs)
        with self._changed:
            if self._latest.status is Status.COMPILING:
                self._publish(status=Status.RUNNING)

    def _prepare(self) -> None:
        self._began = time.perf_counter()
        tasks = self._driver.prepare(before := self._latest.tasks)
        with self._changed:
            # A halt in the meantime has published other tasks, which are then prepared in turn.
            self._prepared = self._latest.tasks is before
            seconds = self._latest.seconds + time.perf_counter() - self._began
            self._publish(seconds=seconds, tasks=tasks if self._prepared else self._latest.tasks)

    def _carry_on(self) -> bool:
        with self._changed:
            self._driving = bool(self._latest.status.busy)
            return self._driving

    def _round(self) -> None:
        before, rule, self._began = self._latest, self._rule, time.perf_counter()
        after = self._driver.advance(replace(before, status=Status.RUNNING), rule, ROUND_SECONDS)
        with self._changed:
            # After a pause or a stop the round is dropped; going on would draw it again.
            if self._latest.status is Status.RUNNING and self._rule is rule:
                self._latest = after
                self._changed.notify_all()
