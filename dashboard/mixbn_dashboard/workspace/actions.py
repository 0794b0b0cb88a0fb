"""The queue through which a page changes its workspace."""

import logging
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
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
