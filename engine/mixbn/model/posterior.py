"""The posterior over graphs, as the plain arrays that every sampler sees."""

from typing import Any, NamedTuple, Self

import numpy as np

from mixbn._numba.decorators import kernel
from mixbn.arrays import Bools, Floats
from mixbn.model.bge import SufficientStatistics, family_score, list_parents
from mixbn.model.graph_prior import GraphPrior
from mixbn.model.validation import check_dags

TRACES = ("log_posterior", "edges")


class Draws(NamedTuple):
    graphs: Bools
    """[draw, child, parent]. Coupled groups have the layer as one more axis, before the child."""
    couplings: Floats
    """[draw, group]: each coupled group's β. One network has no columns."""

    def take(self, draws: slice) -> "Draws":
        return Draws(self.graphs[draws], self.couplings[draws])


class GraphPosterior(NamedTuple):
    """`CoupledPosterior` has the same methods, so a chain can be of either."""

    prior: GraphPrior
    statistics: SufficientStatistics

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one draw."""
        return self.prior.allowed.shape

    @property
    def trace_names(self) -> tuple[str, ...]:
        return TRACES

    def with_prior(self, **changes: Any) -> Self:
        return self._replace(prior=self.prior._replace(**changes))

    def one_way(self) -> Bools:
        """For each DAG of a draw, the arrows that may not be reversed."""
        return self.prior.one_way()[None]

    def empty_draws(self, count: int) -> Draws:
        return Draws(np.empty((count, *self.shape), np.bool_), np.zeros((count, 0)))

    def random_graph(self, rng: np.random.Generator, parents: float) -> Bools:
        return self.prior.random_graph(rng, parents)

    def check_draws(self, graphs: Bools) -> None:
        """Raise ValueError unless these graphs, which come from a file, are possible."""
        check_dags(self.prior, graphs)

    def node_log_posteriors(self, graphs: Bools) -> Floats:
        """[draw, node], up to a constant."""
        return family_log_posteriors(self.statistics, self.prior.log_odds, graphs)

    def trace(self, draws: Draws) -> Floats:
        """For each draw, and each graph of a stack, the quantities of `trace_names`."""
        graphs = np.ascontiguousarray(draws.graphs)
        log_posteriors = self.node_log_posteriors(graphs).sum(axis=1)
        return np.column_stack([log_posteriors, np.count_nonzero(graphs, (1, 2))])


@kernel
def family_log_posteriors(
    statistics: SufficientStatistics, log_odds: Floats, graphs: Bools
) -> Floats:
    """[graph, node]: each family's log score plus its log prior, up to a constant."""
    columns = graphs.shape[2]
    family = np.empty(columns + 1, np.int64)
    factor = np.empty((columns, columns))
    totals = np.zeros(graphs.shape[:2])
    for index in range(len(graphs)):
        graph = graphs[index]
        for child in range(len(graph)):
            count = list_parents(graph, child, family)
            family[count] = child
            totals[index, child] += family_score(statistics, family[: count + 1], factor)
            for parent in family[:count]:
                totals[index, child] += log_odds[child, parent]
    return totals
