"""The threads that all runs in the process share, one for each core."""

import contextlib
import functools
import os
import queue
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

_Job = TypeVar("_Job")
_Outcome = TypeVar("_Outcome")

CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
_NICENESS = 5


def _yield_to_the_page() -> None:
    # Only Linux gives each thread a priority of its own.
    if sys.platform == "linux":
        thread = threading.get_native_id()
        with contextlib.suppress(OSError):
            niceness = os.getpriority(os.PRIO_PROCESS, thread) + _NICENESS
            os.setpriority(os.PRIO_PROCESS, thread, niceness)


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process: a forked child would wait for ever on its parent's threads."""
    return ThreadPoolExecutor(CORES, "mixbn-worker", initializer=_yield_to_the_page)


def run_all(
    work: Callable[[_Job], _Outcome], jobs: Sequence[_Job], threads: int | None
) -> list[_Outcome]:
    """Do the jobs on at most so many threads, and return their outcomes in order."""
    waiting: queue.SimpleQueue[int] = queue.SimpleQueue()
    for index in range(len(jobs)):
        waiting.put(index)
    outcomes: dict[int, _Outcome] = {}

    def take_jobs() -> None:
        with contextlib.suppress(queue.Empty):
            while True:
                index = waiting.get_nowait()
                outcomes[index] = work(jobs[index])

    pool = _pool(os.getpid())
    lanes = [pool.submit(take_jobs) for _ in range(min(threads or CORES, CORES, len(jobs)))]
    wait(lanes)
    for lane in lanes:
        lane.result()
    return [outcomes[index] for index in range(len(jobs))]
