"""Long work on a thread of its own, so that no action waits for it."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any

from mixbn_dashboard.workspace.actions import in_words


class Job:
    def __init__(self, work: Callable[..., Any]) -> None:
        """`work` takes `progress`, and calls it with the share that is done."""
        self.share, self.cancelled = 0.0, False
        self.answer: Any = None
        self.failure = ""
        self._thread = threading.Thread(target=self._do, args=[work], name="mixbn-job", daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive() and not self.cancelled

    def cancel(self) -> None:
        self.cancelled = self.answer is None

    def wait(self) -> Any:
        """The answer, or None if the work failed or was cancelled."""
        self._thread.join()
        return self.answer

    def _do(self, work: Callable[..., Any]) -> None:
        try:
            answer = work(progress=self._advance)
            self._advance(1)
            self.answer = answer
        except CancelledError:
            pass
        except Exception as error:
            self.failure = in_words(error)

    def _advance(self, share: float) -> None:
        if self.cancelled:
            raise CancelledError
        self.share = share
