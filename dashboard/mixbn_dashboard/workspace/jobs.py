"""Long work on a thread of its own, so that no action waits for it."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from typing import Any

from mixbn_dashboard.workspace.actions import in_words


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
