"""One whole network, sampled by one set of chains."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd

from mixbn.diary.diary import Diary
from mixbn.errors import InputError
from mixbn.graph.edge_index import Cells, cells_where, table_of
from mixbn.model.bge import SufficientStatistics
from mixbn.model.building import build_posterior, check_item_count
from mixbn.model.graph_prior import GraphPrior
from mixbn.model.posterior import GraphPosterior
from mixbn.model.validation import require
from mixbn.preprocess.observations import Observations, prepare
from mixbn.problems.base import Problem, seeded
from mixbn.run.chain_set import ChainSet
from mixbn.run.lockstep import LockstepDriver
from mixbn.run.tasks import Driver, Tasks
from mixbn.samplers.factory import make_sampler
from mixbn.settings import MODES, Settings


@dataclass(frozen=True, eq=False)
class NetworkProblem(Problem):
    observations: Observations
    posterior: GraphPosterior
    group: str = ""

    @classmethod
    def build(cls, data: Diary, settings: Settings, saved: Sequence[GraphPosterior] = ()) -> Self:
        settings = seeded(settings)
        check_item_count(len(data.roles.columns))
        seen = prepare(data, settings, lagged=MODES[settings.mode].lagged)
        [posterior] = saved or [build_posterior(seen, settings, data.roles)]
        return cls(data, settings, seen, posterior)

    def new_tasks(self) -> Tasks[ChainSet]:
        return Tasks([ChainSet.new(make_sampler(self.posterior, self.settings))])

    def driver(self, tasks: Tasks[ChainSet]) -> Driver:
        if self.is_coupled_group:
            raise InputError("A coupled group cannot run alone. Continue the result of all groups.")
        return LockstepDriver(tasks[0].sampler)

    @property
    def prior(self) -> GraphPrior:
        return self.posterior.prior

    @property
    def statistics(self) -> SufficientStatistics:
        return self.posterior.statistics

    @property
    def is_coupled_group(self) -> bool:
        return bool(self.group) and self.settings.pooling == "coupled"

    def check_shape(self) -> None:
        """Raise ValueError unless a saved posterior suits the data and the mode."""
        nodes, lags = len(self.observations.items), 1 + MODES[self.settings.mode].lagged
        require(self.posterior.shape == (nodes, nodes * lags), "network")

    @cached_property
    def cells(self) -> Cells:
        """The child and parent of each allowed edge, ordered by lag, source and destination."""
        return cells_where(self.prior.allowed)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The same edges by name: from, to and lag."""
        return table_of(self.observations.items, self.cells)
