"""What every kind of result has and does."""

import functools
import json
import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar, cast

import pandas as pd

from mixbn import schema
from mixbn.diagnostics.convergence import Verdict
from mixbn.diary.diary import Diary
from mixbn.problems.base import Problem
from mixbn.results.archive import SUFFIX, Archive, Folders, pack, progress_facts, versions
from mixbn.results.export import table_csv, write_atomically
from mixbn.results.presentation import Presentation
from mixbn.run.status import Status
from mixbn.run.tasks import Driver, Snapshot, Tasks
from mixbn.settings import Settings

_Problem = TypeVar("_Problem", bound=Problem)
_Task = TypeVar("_Task")
_Table = TypeVar("_Table")

KINDS: dict[str | None, "type[BaseResult[Any, Any]]"] = {}
"""By the name that saved files give them. Defining a subclass with a `kind` adds it."""


class Explanation(NamedTuple):
    headline: str
    detail: str


def derived(compute: Callable[[Any], _Table]) -> "functools.cached_property[_Table]":
    """A property that is worked out once, and outlives a change of status or presentation."""

    @functools.wraps(compute)
    def get(result: Snapshot[Any]) -> _Table:
        kept, name = result.tasks.derived, compute.__qualname__
        if name not in kept:
            kept[name] = compute(result)
        return cast(_Table, kept[name])

    return cast(Any, property(get))  # type: ignore[no-any-return]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BaseResult(Snapshot[_Task], ABC, Generic[_Problem, _Task]):
    problem: _Problem
    presentation: Presentation = field(default_factory=Presentation)

    kind: ClassVar[str | None]
    problem_class: ClassVar[type[Problem]]
    precedence: ClassVar[int] = 0
    """Of the kinds that take an analysis, the highest gets it."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "kind" in vars(cls):
            KINDS[cls.kind] = cls

    @classmethod
    def takes(cls, data: Diary, settings: Settings) -> bool:
        return True

    @classmethod
    def build(cls, data: Diary, settings: Settings) -> Self:
        """A result with nothing sampled yet, or an InputError."""
        problem: Any = cls.problem_class.build(data, settings)
        return cls(problem.new_tasks(), problem=problem)

    @classmethod
    def unpack(cls, archive: Archive) -> Self:
        facts, (problem, tasks) = archive.manifest, cls._restored(archive)
        state = Status(facts["status"]), float(facts["seconds"]), facts["failure"]
        saved = schema.PRESENTATION.restored(facts.get("presentation", {}))
        return cls(tasks, *state, problem=problem).presented(**saved)

    @classmethod
    @abstractmethod
    def _restored(cls, archive: Archive) -> tuple[_Problem, Tasks[_Task]]:
        """Any error means that the file is damaged."""

    @abstractmethod
    def _saved(self) -> tuple[dict[str, Any], Folders]:
        """The facts and arrays that `_restored` needs."""

    @abstractmethod
    def _own_summary(self) -> dict[str, Any]:
        """The entries of summary.json that depend on the kind of result."""

    @abstractmethod
    def _fit_notes(self) -> list[str]: ...

    @property
    @abstractmethod
    def steps(self) -> int: ...

    @property
    def draws(self) -> int:
        return self.steps

    @property
    @abstractmethod
    def verdict(self) -> Verdict | None: ...

    @property
    @abstractmethod
    def explanation(self) -> Explanation: ...

    @property
    @abstractmethod
    def edges(self) -> pd.DataFrame:
        """One row for each group and allowed edge, with the columns of edges.csv."""

    @property
    @abstractmethod
    def observations(self) -> Any:
        """Of any groups together."""

    @property
    def items(self) -> tuple[str, ...]:
        return tuple(self.observations.items)

    @property
    def data(self) -> Diary:
        return self.problem.data

    @property
    def settings(self) -> Settings:
        """A copy, which may be changed."""
        return self.problem.settings.replace()

    @property
    def tolerance(self) -> float:
        return self.problem.settings.verdict_tolerance

    @property
    def group(self) -> str:
        """Empty, unless this is one group's own result."""
        return ""

    @property
    def groups(self) -> Mapping[str, Any]:
        """Empty, unless there is a result for each group."""
        return {}

    @property
    def each_network(self) -> list[Any]:
        """Each group's result or, without groups, itself."""
        return [*self.groups.values()] or [self]

    @property
    def run_key(self) -> object:
        """The same object for all snapshots of one run."""
        return self.problem

    @property
    def draws_key(self) -> object:
        """The same object until the run goes on."""
        return self.tasks

    @property
    def sampler_notes(self) -> tuple[str, ...]:
        return ()

    @property
    def notes(self) -> list[str]:
        """What else a reader of the results should know."""
        return [*self.data.notes, *self.observations.notes, *self.sampler_notes, *self._fit_notes()]

    def driver(self) -> Driver:
        return self.problem.driver(self.tasks)

    def presented(self, **changes: Any) -> Self:
        """The same result with other `labels`, `positions` or `threshold`, each replaced whole."""
        return replace(self, presentation=self.presentation.changed(self.items, changes))

    def to_bytes(self) -> bytes:
        own, folders = self._saved()
        facts = {
            "settings": self.settings.portable().to_dict(),
            "presentation": schema.PRESENTATION.saved(self.presentation),
            **progress_facts(self),
            **({"kind": self.kind} if self.kind else {}),
        }
        return pack(self.data, facts | own, folders)

    def summary(self, total_seconds: float | None = None) -> dict[str, Any]:
        """The content of summary.json."""
        summary = {
            "converged": self.converged,
            "verdict": ". ".join(self.explanation),
            "rows_read": self.data.rows_read,
            "observations": self.observations.count,
            "other_rows": self.observations.other_rows,
            "effective_observations": self.observations.effective_count,
            "roles": self.data.roles.to_dict(),
            "settings": self.settings.portable().to_dict(),
            "seconds": {"sampling": self.seconds, "total": total_seconds or self.seconds},
            **self._own_summary(),
            "notes": self.notes,
            "versions": versions(),
        }
        if self.verdict:
            summary["precision"] = self.verdict.precision
            summary["r_hat"] = _finite_or_null(self.verdict.r_hat)
            summary["ess"] = _finite_or_null(self.verdict.ess)
        return summary

    def summary_json(self, total_seconds: float | None = None) -> str:
        return f"{json.dumps(self.summary(total_seconds), indent=2)}\n"

    def edges_csv(self) -> str:
        """The content of edges.csv."""
        return table_csv(self.edges)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save the data, settings, draws and chains, so that `load` can read or continue them."""
        write_atomically(Path(path), self.to_bytes())

    def write(self, folder: str | os.PathLike[str], total_seconds: float | None = None) -> None:
        """Write analysis.mixbn, edges.csv and summary.json."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        self.save(Path(folder, f"analysis{SUFFIX}"))
        write_atomically(Path(folder, "edges.csv"), self.edges_csv().encode())
        write_atomically(Path(folder, "summary.json"), self.summary_json(total_seconds).encode())


def _finite_or_null(values: dict[str, float]) -> dict[str, float | None]:
    return {name: value if math.isfinite(value) else None for name, value in values.items()}
