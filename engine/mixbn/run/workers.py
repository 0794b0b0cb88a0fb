"""The threads that all runs in the process share, one for each core."""

import contextlib
import functools
import os
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import numpy as np

from mixbn._numba.cancellation import Stepwise, check_cancelled, watching

_Job = TypeVar("_Job")
_Outcome = TypeVar("_Outcome")

CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
_NICENESS = 5
_TURN_SECONDS = 0.04


class _Duty(threading.local):
    has_core = False
    """This thread was given a core already, so it must not wait for another."""


_duty = _Duty()


@contextlib.contextmanager
def as_job(cancelled: Callable[[], bool], *, has_core: bool) -> Iterator[None]:
    """Within this, long work raises CancelledError once the job is no longer wanted."""
    _duty.has_core = has_core
    try:
        with watching(cancelled):
            yield
    finally:
        _duty.has_core = False


def _join_the_pool() -> None:
    _duty.has_core = True
    # Yield to the page. Only Linux gives each thread a priority of its own.
    if sys.platform == "linux":
        thread = threading.get_native_id()
        with contextlib.suppress(OSError):
            niceness = os.getpriority(os.PRIO_PROCESS, thread) + _NICENESS
            os.setpriority(os.PRIO_PROCESS, thread, niceness)


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process: a forked child would wait for ever on its parent's threads."""
    return ThreadPoolExecutor(CORES, "mixbn-worker", initializer=_join_the_pool)


def run_all(
    work: Callable[[_Job], _Outcome], jobs: Sequence[_Job], threads: int | None
) -> list[_Outcome]:
    """Do the jobs on at most so many threads, and return their outcomes in order."""
    check_cancelled()
    if _duty.has_core:
        return [work(job) for job in jobs]
    waiting: queue.SimpleQueue[int] = queue.SimpleQueue()
    for index in range(len(jobs)):
        waiting.put(index)
    outcomes: dict[int, _Outcome] = {}
    alarm = np.zeros(1, np.bool_)

    def take_jobs() -> None:
        with watching(alarm.item, alarm), contextlib.suppress(queue.Empty):
            while not alarm[0]:
                index = waiting.get_nowait()
                outcomes[index] = work(jobs[index])

    pool = _pool(os.getpid())
    lanes = [pool.submit(take_jobs) for _ in range(min(threads or CORES, CORES, len(jobs)))]
    try:
        while wait(lanes, _TURN_SECONDS).not_done:
            check_cancelled()
    finally:
        # Nobody waits any longer, be that for a cancellation or for Ctrl-C.
        alarm[0] = True
    for lane in lanes:
        lane.result()
    return [outcomes[index] for index in range(len(jobs))]


def in_turns(steps: Stepwise[_Outcome]) -> _Outcome:
    """Do long work on the pool in short turns, between which other runs play their rounds."""
    outcomes: list[_Outcome] = []

    def take_turn(_: None) -> None:
        end = time.perf_counter() + _TURN_SECONDS
        try:
            while time.perf_counter() < end:
                next(steps)
        except StopIteration as finished:
            outcomes.append(finished.value)

    while not outcomes:
        run_all(take_turn, [None], 1)
    return outcomes[0]
