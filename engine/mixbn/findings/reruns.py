"""Further fits, with a time limit each and one measure of progress."""

import contextlib
import math
from collections.abc import Callable
from typing import Any

from mixbn.api import start
from mixbn.data.diary import Diary
from mixbn.errors import InputError
from mixbn.model.settings import Settings
from mixbn.run.result import Result
from mixbn.run.run import Run

Progress = Callable[[float], None] | None
"""Is told the share of the work that is done. It may raise an error to cancel."""
_POLL_SECONDS = 0.1
_SAMPLING = [
    *("sampler", "tempering", "candidates", "tolerance"),
    *("iterations", "burn_in", "thinning", "start"),
]


def report(progress: Progress, share: float) -> None:
    if progress:
        progress(share)


def part_of(progress: Progress, index: int, parts: int) -> Progress:
    return lambda share: report(progress, (index + share) / parts)


def rerun_settings(result: Result, seconds: float, **changes: Any) -> Settings:
    """The result's model under the default sampler, which suits any mode and size."""
    if not isinstance(seconds, int | float) or not 0 < seconds < math.inf:
        raise InputError(f"'seconds' must be a number above 0, not {seconds!r}.")
    defaults = {name: Settings.param[name].default for name in _SAMPLING}
    return result.problem.settings.replace(**defaults, max_seconds=seconds, **changes)


def rerun(data: Diary, settings: Settings, progress: Progress) -> Result:
    report(progress, 0.0)
    run: Run[Result] = start(data, settings)
    share = 0.0
    try:
        while True:
            with contextlib.suppress(TimeoutError):
                return run.wait(_POLL_SECONDS)
            share = max(share, run.progress)
            report(progress, share)
    finally:
        run.stop()
