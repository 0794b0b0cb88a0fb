"""The posterior of coupled groups. A draw is a stack of their DAGs, and then the hypernetwork."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mixbn._numba.decorators import inlined_kernel, inner_kernel, kernel, view_kernel
from mixbn.arrays import Bools, Floats, Ints
from mixbn.model.bge import SufficientStatistics, statistics_at
from mixbn.model.coupling import COUPLINGS, log_partition
from mixbn.model.graph_prior import GraphPrior
from mixbn.model.posterior import TRACES, Draws, GraphPosterior, family_log_posteriors
from mixbn.model.validation import check_dags, check_edges


class CoupledPosterior(NamedTuple):
    """Arrays have the group as their first axis. Methods are as in `GraphPosterior`."""

    prior: GraphPrior
    """The hypernetwork's, with the fan-in, which only the groups have."""
    statistics: SufficientStatistics
    pooled_degrees_of_freedom: float
    allowed: Bools
    free: Bools
    """Allowed and not required: the edges on which a group can differ from the hypernetwork."""
    kinds: Ints
    """[group, node]: its part of `log_partitions`."""
    log_partitions: Floats
    """[kind, free parents in the hypernetwork, level]: a node's log Z. Empty if no limit binds."""

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self.allowed) + 1, *self.prior.allowed.shape

    @property
    def trace_names(self) -> tuple[str, ...]:
        return *TRACES, "coupling"

    def group_priors(self) -> list[GraphPrior]:
        return [self.prior._replace(allowed=allowed) for allowed in self.allowed]

    def one_way(self) -> Bools:
        return np.array([prior.one_way() for prior in self.group_priors()])

    def empty_draws(self, count: int) -> Draws:
        return Draws(np.empty((count, *self.shape), np.bool_), np.zeros((count, len(self.free))))

    def random_graph(self, rng: np.random.Generator, parents: float) -> Bools:
        """The same for all groups: apart, they would stay loosely coupled in different modes."""
        graph = self.prior.random_graph(rng, parents)
        return np.concatenate([graph & self.allowed, graph[None]])

    def check_draws(self, graphs: Bools) -> None:
        for group, prior in enumerate(self.group_priors()):
            check_dags(prior, graphs[..., group, :, :])
        check_edges(self.prior, graphs[..., -1, :, :])

    def mismatches(self, graphs: Bools) -> Ints:
        """[..., group], for stacks [...]."""
        differ = graphs[..., :-1, :, :] != graphs[..., -1:, :, :]
        return np.asarray(np.count_nonzero(differ & self.free, axis=(-2, -1)))

    def fitting_couplings(self, graphs: Bools) -> Floats:
        """[..., group]: the β that best explains its mismatches, with none counted as half."""
        free = np.count_nonzero(self.free, axis=(1, 2))
        return np.asarray(np.log((free + 1) / (self.mismatches(graphs) + 0.5)))

    def node_log_posteriors(self, graphs: Bools) -> Floats:
        levels = np.searchsorted(COUPLINGS, self.fitting_couplings(graphs))
        priors = _node_log_priors(self, graphs, levels)
        if not len(self.log_partitions):
            priors -= np.log1p(np.exp(-COUPLINGS[levels])) @ self.free.sum(axis=2)
        return np.asarray(priors + _scores(self.statistics, graphs).sum(axis=1))

    def trace(self, draws: Draws) -> Floats:
        """A group's fit is its score alone. The hypernetwork has their sum, and their mean β."""
        scores = _scores(self.statistics, np.ascontiguousarray(draws.graphs)).sum(axis=2)
        fits = np.column_stack([scores, scores.sum(axis=1)])
        couplings = np.column_stack([draws.couplings, draws.couplings.mean(axis=1)])
        return np.stack([fits, np.count_nonzero(draws.graphs, (2, 3)), couplings], axis=-1)


def couple(pooled: GraphPosterior, groups: Sequence[GraphPosterior]) -> CoupledPosterior:
    hyper, allowed = pooled.prior, np.array([group.prior.allowed for group in groups])
    free = allowed & ~hyper.required
    rooms = np.broadcast_to(hyper.fan_in - hyper.required.sum(axis=1), free.shape[:2])
    sizes = np.column_stack([free.sum(axis=2).ravel(), rooms.ravel()])
    distinct, kinds = np.unique(sizes, axis=0, return_inverse=True)
    limited = (sizes[:, 0] > sizes[:, 1]).any()
    log_partitions = np.zeros((len(distinct) * limited, sizes[:, 0].max() + 1, len(COUPLINGS)))
    for table, (candidates, room) in zip(log_partitions, distinct.tolist(), strict=False):
        for held in range(candidates + 1):
            table[held] = log_partition(candidates, held, room)
    stacks = zip(*(group.statistics for group in groups), strict=True)
    return CoupledPosterior(
        prior=hyper,
        statistics=SufficientStatistics._make(map(np.array, stacks)),
        pooled_degrees_of_freedom=pooled.statistics.degrees_of_freedom,
        allowed=allowed,
        free=free,
        kinds=kinds.reshape(rooms.shape).astype(np.int64),
        log_partitions=log_partitions,
    )


@view_kernel
def group_prior(posterior: CoupledPosterior, group: int, log_odds: Floats) -> GraphPrior:
    _, _, required, fan_in, size_prior = posterior.prior
    return GraphPrior(log_odds, posterior.allowed[group], required, fan_in, size_prior)


@inlined_kernel
def count_mismatches(posterior: CoupledPosterior, graphs: Bools, group: int, node: int) -> int:
    own, shared, free = graphs[group, node], graphs[-1, node], posterior.free[group, node]
    count = 0
    for parent in range(len(own)):
        count += (own[parent] != shared[parent]) & free[parent]
    return count


@inlined_kernel
def count_held(posterior: CoupledPosterior, graphs: Bools, group: int, node: int) -> int:
    """The node's parents in the hypernetwork that this group is free to have."""
    shared, free = graphs[-1, node], posterior.free[group, node]
    count = 0
    for parent in range(len(shared)):
        count += shared[parent] & free[parent]
    return count


@inner_kernel
def node_log_prior(
    posterior: CoupledPosterior, log_odds: Floats, graphs: Bools, levels: Ints, node: int
) -> float:
    """Of the node's parents in every layer, up to a constant for these levels of β."""
    total = 0.0
    for parent in range(graphs.shape[2]):
        total += log_odds[node, parent] * graphs[-1, node, parent]
    for group, level in enumerate(levels):
        total -= COUPLINGS[level] * count_mismatches(posterior, graphs, group, node)
        if len(posterior.log_partitions):
            held = count_held(posterior, graphs, group, node)
            total -= posterior.log_partitions[posterior.kinds[group, node], held, level]
    return total


@kernel
def _scores(statistics: SufficientStatistics, graphs: Bools) -> Floats:
    """[draw, group, node]"""
    draws, layers, nodes, columns = graphs.shape
    scores, no_odds = np.zeros((draws, layers - 1, nodes)), np.zeros((nodes, columns))
    for group in range(layers - 1):
        own = statistics_at(statistics, group)
        for draw in range(draws):
            found = family_log_posteriors(own, no_odds, graphs[draw, group : group + 1])
            for node in range(nodes):
                scores[draw, group, node] = found[0, node]
    return scores


@kernel
def _node_log_priors(posterior: CoupledPosterior, graphs: Bools, levels: Ints) -> Floats:
    log_odds, priors = posterior.prior.log_odds, np.zeros((len(graphs), graphs.shape[2]))
    for draw in range(len(graphs)):
        stack = graphs[draw]
        for node in range(priors.shape[1]):
            priors[draw, node] = node_log_prior(posterior, log_odds, stack, levels[draw], node)
    return priors
