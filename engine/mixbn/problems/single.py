"""One whole network, sampled by one set of chains."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd

from mixbn.diary.diary import Diary
from mixbn.errors import InputError
from mixbn.graph.edge_index import Cells, cells_where, table_of
from mixbn.model.building import build_target, check_item_count
from mixbn.model.target import Target
from mixbn.preprocess.observations import Observations, prepare
from mixbn.problems.base import Problem, seeded
from mixbn.run.chain_set import ChainSet
from mixbn.run.lockstep import LockstepDriver
from mixbn.run.tasks import Driver, Tasks
from mixbn.samplers.factory import make_sampler
from mixbn.samplers.validation import require
from mixbn.settings import MODES, Settings


@dataclass(frozen=True, eq=False)
class NetworkProblem(Problem):
    observations: Observations
    target: Target
    group: str = ""

    @classmethod
    def build(cls, data: Diary, settings: Settings, saved: Sequence[Target] = ()) -> Self:
        settings = seeded(settings)
        check_item_count(len(data.roles.columns))
        seen = prepare(data, settings, lagged=MODES[settings.mode].lagged)
        [target] = saved or [build_target(seen, settings, data.roles)]
        return cls(data, settings, seen, target)

    def new_tasks(self) -> Tasks[ChainSet]:
        return Tasks([ChainSet.new(make_sampler(self.target, self.settings))])

    def driver(self, tasks: Tasks[ChainSet]) -> Driver:
        if self.is_coupled_group:
            raise InputError("A coupled group cannot run alone. Continue the result of all groups.")
        return LockstepDriver(tasks[0].sampler)

    @property
    def is_coupled_group(self) -> bool:
        return bool(self.group) and self.settings.pooling == "coupled"

    def check_shape(self) -> None:
        """Raise ValueError unless a saved target suits the data and the mode."""
        nodes, lags = len(self.observations.items), 1 + MODES[self.settings.mode].lagged
        require(self.target.allowed.shape == (nodes, nodes * lags), "network")

    @cached_property
    def cells(self) -> Cells:
        """The child and parent of each allowed edge, ordered by lag, source and destination."""
        return cells_where(self.target.allowed)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The same edges by name: from, to and lag."""
        return table_of(self.observations.items, self.cells)
