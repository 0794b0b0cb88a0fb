"""What a run knows of any analysis: independent tasks, and a driver that advances them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from mixbn.run.precompile import ToyRun
from mixbn.run.status import Status

_Task = TypeVar("_Task")
"""It has `converged`, or is None until there is anything to tell."""


class Tasks(tuple[_Task, ...]):
    @cached_property
    def derived(self) -> dict[object, Any]:
        """The tables that were worked out from just these draws."""
        return {}


@dataclass(frozen=True, eq=False)
class Snapshot(Generic[_Task]):
    """A run at one moment. It never changes, so a reader on another thread needs no lock."""

    tasks: Tasks[_Task]
    status: Status = Status.PAUSED
    seconds: float = 0.0
    """Time spent sampling, without compilation or pauses."""
    failure: str | None = None

    @property
    def converged(self) -> bool:
        return all(getattr(task, "converged", False) for task in self.tasks)


AnySnapshot = TypeVar("AnySnapshot", bound=Snapshot[Any])


class Driver(ABC):
    """`prepare`, `advance` and `rest` are called on the run's own thread.

    The others are called on any thread, so they must be quick.
    """

    toy_runs: set[ToyRun]

    def check(self) -> None:  # noqa: B027 (threads are always there)
        """Raise InputError if there is nowhere to run."""

    def prepare(self, tasks: Tasks[Any]) -> Tasks[Any]:
        """Do any slow set-up, which may be cancelled."""
        return tasks

    @abstractmethod
    def stopping_rule(self, latest: Snapshot[Any]) -> Any:
        """Where to end, from here on. A rule has `most_seconds`, and is known by identity."""

    @abstractmethod
    def advance(self, before: AnySnapshot, rule: Any, seconds: float) -> AnySnapshot:
        """The snapshot about so much later. It may be dropped, and then be asked for again."""

    @abstractmethod
    def halted(self, tasks: Tasks[Any], *, failed: bool) -> Tasks[Any]:
        """What to keep on a pause, a stop or a failure."""

    @abstractmethod
    def rest(self) -> None:
        """Let go of threads and connections, as no round follows for now."""

    @abstractmethod
    def seconds_left(self, latest: Snapshot[Any], rule: Any) -> float:
        """An estimate that leaves the time limit aside; infinite if there is none."""
