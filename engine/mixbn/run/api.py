"""Start a run, or fit and wait."""

from typing import Any

from mixbn.data.diary import Diary, read
from mixbn.model.settings import Settings
from mixbn.run.chain import new_chains
from mixbn.run.posterior import Status
from mixbn.run.problem import Problem
from mixbn.run.result import Result
from mixbn.run.run import Run


def check(data: Any, settings: Settings | None = None, **changes: Any) -> None:
    """Raise the InputError that `start` would, without starting."""
    _pose(data, settings, changes)


def start(data: Any, settings: Settings | None = None, **changes: Any) -> Run:
    """Start chains in the background, on a Diary or anything that `read` takes.

    Keywords are those of Settings, and override `settings`. Bad ones raise InputError here.
    """
    problem = _pose(data, settings, changes)
    run = Run(Result(problem, new_chains(problem), Status.PAUSED))
    run.resume()
    return run


def fit(data: Any, settings: Settings | None = None, **changes: Any) -> Result:
    """Sample until the chains converge or reach a limit. Takes the arguments of `start`."""
    run = start(data, settings, **changes)
    try:
        return run.wait()
    finally:
        run.stop()


def _pose(data: Any, settings: Settings | None, changes: dict[str, Any]) -> Problem:
    settings = (settings or Settings()).replace(**changes)
    return Problem.pose(data if isinstance(data, Diary) else read(data), settings)
