"""Further fits, with a time limit each and one measure of progress."""

import contextlib
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from mixbn.api import start
from mixbn.data.diary import Diary
from mixbn.errors import InputError
from mixbn.model.settings import Settings
from mixbn.run.executors import executor_for
from mixbn.run.result import Result
from mixbn.run.run import Run

Progress = Callable[[float], None] | None
"""Is told the share of the work that is done. It may raise an error to cancel."""
_Outcome = TypeVar("_Outcome")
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


def default_sampling(settings: Settings, **changes: Any) -> Settings:
    """The same model under the default sampler, which suits any mode and size."""
    return settings.replace(**{name: Settings.param[name].default for name in _SAMPLING} | changes)


def rerun_settings(result: Result, seconds: float, **changes: Any) -> Settings:
    if not isinstance(seconds, int | float) or not 0 < seconds < math.inf:
        raise InputError(f"'seconds' must be a number above 0, not {seconds!r}.")
    return default_sampling(result.problem.settings, max_seconds=seconds, **changes)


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


def run_jobs(
    work: Callable[..., _Outcome],
    jobs: Sequence[Any],
    settings: Settings,
    progress: Progress,
    *shared: Any,
) -> list[_Outcome]:
    """The outcomes in order, from this computer's threads or the settings' cluster."""
    outcomes: dict[int, _Outcome] = {}
    with executor_for(settings).submit(work, jobs, *shared) as batch:
        while not batch.over:
            report(progress, batch.progress)
            if finished := batch.take(_POLL_SECONDS):
                outcomes[finished[0]] = finished[1]
    report(progress, 1.0)
    return [outcomes[index] for index in range(len(jobs))]
