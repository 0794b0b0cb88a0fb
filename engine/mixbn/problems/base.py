"""What every kind of problem has."""

import secrets
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

from mixbn.diary.diary import Diary
from mixbn.run.tasks import Driver, Tasks
from mixbn.settings import Settings


def seeded(settings: Settings) -> Settings:
    """A private copy, with a fresh seed if it has none."""
    seed = secrets.randbelow(2**31) if settings.seed is None else settings.seed
    return settings.replace(seed=seed)


@dataclass(frozen=True, eq=False)
class Problem(ABC):
    data: Diary
    settings: Settings
    """A private copy, with the seed filled in."""
    observations: Any

    @classmethod
    @abstractmethod
    def build(cls, data: Diary, settings: Settings) -> Self:
        """With `new_tasks`, this checks everything that can be checked before sampling."""

    @abstractmethod
    def new_tasks(self) -> Tasks[Any]: ...

    @abstractmethod
    def driver(self, tasks: Tasks[Any]) -> Driver: ...
