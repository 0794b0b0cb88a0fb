"""Start, fit or open an analysis. The data and settings decide which kind it is."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mixbn.diary.diary import Diary, read
from mixbn.errors import InputError
from mixbn.results.archive import opened
from mixbn.results.base import KINDS, BaseResult
from mixbn.results.grouped import GroupedResult
from mixbn.results.nodewise.result import TargetResult
from mixbn.results.single import Result
from mixbn.run.run import Run
from mixbn.settings import Settings

AnyResult = Result | GroupedResult | TargetResult


def check(data: Any, settings: Settings | None = None, **changes: Any) -> None:
    """Raise the InputError that `start` would, without starting or contacting a scheduler."""
    _build(data, settings, changes)


def start(data: Any, settings: Settings | None = None, **changes: Any) -> Run[Any]:
    """Start chains in the background, on a Diary or anything that `read` takes.

    Keywords are those of Settings, and override `settings`. Bad ones raise InputError here.
    """
    result = _build(data, settings, changes)
    result.driver().check()
    run = Run(result)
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
    with opened(*next(iter(source.items()))) as archive:
        return KINDS[archive.manifest.get("kind")].unpack(archive)


def _build(data: Any, settings: Settings | None, changes: dict[str, Any]) -> BaseResult[Any, Any]:
    settings = (settings or Settings()).replace(**changes)
    settings.check_combination()
    diary = data if isinstance(data, Diary) else read(data)
    willing = [kind for kind in KINDS.values() if kind.takes(diary, settings)]
    return max(willing, key=lambda kind: kind.precedence).build(diary, settings)
