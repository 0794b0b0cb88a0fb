"""How long work notices that it is no longer wanted. `run/workers.py` sets that up."""

import contextlib
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from typing import TypeVar

import numpy as np

from mixbn.arrays import Bools

_Outcome = TypeVar("_Outcome")
Stepwise = Generator[None, None, _Outcome]
"""Long work that yields every few milliseconds, and returns its outcome."""


class _Watch(threading.local):
    cancelled: Callable[[], bool] | None = None
    alarm: Bools = np.zeros(1, np.bool_)


_watch = _Watch()


@contextlib.contextmanager
def watching(cancelled: Callable[[], bool], alarm: Bools | None = None) -> Iterator[None]:
    """Within this, on this thread, `check_cancelled` asks `cancelled`."""
    before = _watch.cancelled, _watch.alarm
    _watch.cancelled, _watch.alarm = cancelled, _Watch.alarm if alarm is None else alarm
    try:
        yield
    finally:
        _watch.cancelled, _watch.alarm = before


def check_cancelled() -> None:
    """Call it between the pieces of long work, and after any kernel that heeds the alarm."""
    if _watch.cancelled and _watch.cancelled():
        raise CancelledError


def current_alarm() -> Bools:
    """One flag, which another thread sets on cancelling. A kernel then returns, its work undone."""
    return _watch.alarm
