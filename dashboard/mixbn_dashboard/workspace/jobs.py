"""Work off the server's thread: a queue of short actions, and long jobs beside it."""

import logging
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

import mixbn

Answer = TypeVar("Answer")


class Actions:
    """An action either succeeds or changes nothing but `message`."""

    def __init__(self) -> None:
        self.message = ""
        self.submitted = self.finished = 0
        # One thread keeps the actions in order, and the server free to answer other clicks.
        self._actions = ThreadPoolExecutor(1, "mixbn-workspace")

    def submit(self, action: Callable[..., object], *arguments: Any, **keywords: Any) -> None:
        self.submitted += 1
        self._actions.submit(self._attempt, lambda: action(*arguments, **keywords))

    def compute(self, work: Callable[..., Answer], *arguments: Any) -> Future[Answer]:
        """Slow work that a view needs, and that changes nothing here."""
        return self._actions.submit(work, *arguments)

    @property
    def working(self) -> bool:
        return self.finished < self.submitted

    def refuse(self, reason: str) -> None:
        raise mixbn.InputError(reason)

    def close(self) -> None:
        self._actions.shutdown(wait=False, cancel_futures=True)

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
            self.message = ""
        except Exception as error:
            self.message = in_words(error)
        finally:
            self.finished += 1


def in_words(error: BaseException) -> str:
    """What to tell the user. An error that was not raised on purpose is logged too."""
    if isinstance(error, mixbn.InputError):
        return str(error)
    # The error's own text may quote the data, so only its place is logged.
    place = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("mixbn").error("%s in\n%s", type(error).__name__, place)
    return f"Something went wrong: {type(error).__name__}: {error}"


class BackgroundJob(Future[Any]):
    """It counts as pending while it works, so it can be cancelled. A failure's result is None."""

    def __init__(self, work: Callable[..., Any]) -> None:
        """`work` takes `progress`, and calls it with the share that is done."""
        super().__init__()
        self.share, self.failure = 0.0, ""
        threading.Thread(target=self._do, args=[work], name="mixbn-job", daemon=True).start()

    def _do(self, work: Callable[..., Any]) -> None:
        outcome = None
        try:
            outcome = work(progress=self._advance)
        except CancelledError:
            self.cancel()
        except Exception as error:
            self.failure = in_words(error)
        with suppress(InvalidStateError):  # It was cancelled.
            self.set_result(outcome)

    def _advance(self, share: float) -> None:
        if self.cancelled():
            raise CancelledError
        self.share = share


def is_running(job: BackgroundJob | None) -> bool:
    return bool(job and not job.done())


def answer(job: BackgroundJob | None, wait: bool = False) -> Any:
    """Its result. None if there is no job, or if it is unfinished, cancelled or has failed."""
    with suppress(CancelledError, TimeoutError):
        return job and job.result(None if wait else 0)
