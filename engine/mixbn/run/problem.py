"""What a run is about: the data, the settings and the target that they define."""

import secrets
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from mixbn.compiling import Ints
from mixbn.diary.diary import Diary
from mixbn.model.building import build_target, check_item_count
from mixbn.model.settings import DEFAULT_TOLERANCE, MODES, Settings
from mixbn.model.target import Target
from mixbn.preprocess.observations import Observations, prepare
from mixbn.samplers.base import Sampler
from mixbn.samplers.registry import make_sampler


def seeded(settings: Settings) -> Settings:
    """A private copy, with a fresh seed if it has none."""
    seed = secrets.randbelow(2**31) if settings.seed is None else settings.seed
    return settings.replace(seed=seed)


@dataclass(frozen=True, eq=False)
class Problem:
    data: Diary
    settings: Settings
    """A private copy, with the seed filled in."""
    observations: Observations
    target: Target
    sampler: Sampler
    group: str = ""
    risk_share: float = 1.0
    """Its part of the risk that "Converged" takes, where one verdict is made of several."""

    @classmethod
    def pose(cls, data: Diary, settings: Settings, target: Target | None = None) -> Self:
        """Check everything that can be checked before sampling."""
        settings = seeded(settings)
        check_item_count(len(data.roles.columns))
        observations = prepare(data, settings, lagged=MODES[settings.mode].lagged)
        target = target or build_target(observations, settings, data.roles)
        return cls(data, settings, observations, target, make_sampler(target, settings))

    @property
    def is_coupled_group(self) -> bool:
        return bool(self.group) and self.settings.pooling == "coupled"

    @property
    def tolerance(self) -> float:
        """What the verdict is held to, also in a run that is told never to stop early."""
        return float(self.settings.tolerance or DEFAULT_TOLERANCE)

    @cached_property
    def cells(self) -> tuple[Ints, Ints]:
        """The child and parent of each allowed edge, ordered by lag, source and destination."""
        parents, children = np.nonzero(self.target.allowed.T)
        return children, parents

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The same edges by name: from, to and lag."""
        items = np.array(self.observations.items, dtype=object)
        children, parents = self.cells
        lags, sources = np.divmod(parents, len(items))
        return pd.DataFrame({"from": items[sources], "to": items[children], "lag": lags})
