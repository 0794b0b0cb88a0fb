"""Start, fit or open an analysis. The data and settings decide which kind it is."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mixbn.diary.diary import Diary, read
from mixbn.errors import InputError
from mixbn.groups import result as groups
from mixbn.groups.result import GroupedResult
from mixbn.model.settings import Settings
from mixbn.regulation import result as regulation
from mixbn.regulation.problem import is_by_target
from mixbn.regulation.result import TargetResult
from mixbn.run import saving
from mixbn.run.chain import new_chains
from mixbn.run.executors import executor_for
from mixbn.run.posterior import Status
from mixbn.run.problem import Problem
from mixbn.run.result import Result
from mixbn.run.run import Run

AnyResult = Result | GroupedResult | TargetResult


def check(data: Any, settings: Settings | None = None, **changes: Any) -> None:
    """Raise the InputError that `start` would, without starting or contacting a scheduler."""
    _pose(data, settings, changes)


def start(data: Any, settings: Settings | None = None, **changes: Any) -> Run[Any]:
    """Start chains in the background, on a Diary or anything that `read` takes.

    Keywords are those of Settings, and override `settings`. Bad ones raise InputError here.
    """
    posed = _pose(data, settings, changes)
    if _submits_jobs(posed):
        executor_for(posed.settings).check()
    run = Run(posed)
    run.resume()
    return run


def fit(data: Any, settings: Settings | None = None, **changes: Any) -> Any:
    """Sample until the chains converge or reach a limit. Takes the arguments of `start`.

    Returns a GroupedResult for groups that are not pooled, a TargetResult for a dynamic network
    that is solved target by target, and otherwise a Result.
    """
    run = start(data, settings, **changes)
    try:
        return run.wait()
    finally:
        run.stop()


def load(source: str | os.PathLike[str] | Mapping[str, bytes]) -> Any:
    """Open a saved analysis of any kind from its path, or from {file name: content}."""
    if not isinstance(source, Mapping):
        source = {Path(source).name: Path(source).read_bytes()}
    if len(source) != 1:
        raise InputError("Open one saved analysis at a time, with no other file beside it.")
    with saving.opened(*next(iter(source.items()))) as archive:
        kind = archive.manifest.get("kind")
        if kind == regulation.KIND:
            return TargetResult.unpack(archive)
        return (GroupedResult if kind == groups.KIND else Result).unpack(archive)


def _submits_jobs(posed: AnyResult) -> bool:
    separate = isinstance(posed, GroupedResult) and not posed.coupled
    return separate or isinstance(posed, TargetResult)


def _pose(data: Any, settings: Settings | None, changes: dict[str, Any]) -> AnyResult:
    settings = (settings or Settings()).replace(**changes)
    settings.check_combination()
    diary = data if isinstance(data, Diary) else read(data)
    if is_by_target(diary, settings):
        return TargetResult.pose(diary, settings)
    if diary.groups and settings.pooling != "pooled":
        return GroupedResult.pose(diary, settings)
    problem = Problem.pose(diary, settings)
    return Result(problem, new_chains(problem), Status.PAUSED)
