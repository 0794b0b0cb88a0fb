"""What all samplers of coupled groups share."""

import numpy as np

from mixbn._numba.decorators import kernel
from mixbn.arrays import Bools, Floats, Ints
from mixbn.model.bge import family_log_posteriors
from mixbn.model.coupling import STRENGTHS, Coupling, group_target, node_log_prior
from mixbn.samplers.base import Sampler
from mixbn.samplers.validation import check_dags, check_edges
from mixbn.settings import Settings


class CoupledSampler(Sampler):
    """A draw is a stack of the groups' DAGs and the hypernetwork. `target` is the groups pooled."""

    trace_names = (*Sampler.trace_names, "coupling")

    def __init__(self, coupling: Coupling, settings: Settings) -> None:
        super().__init__(coupling.hyper, settings)
        self.coupling = coupling
        self.shape = (len(coupling.allowed) + 1, *self.shape)
        own = (self.target._replace(allowed=allowed) for allowed in coupling.allowed)
        self.one_way = np.array([target.one_way() for target in own])

    def starting_graph(self, rng: np.random.Generator) -> Bools:
        """The same for all groups: apart, they would stay loosely coupled in different modes."""
        graph = super().starting_graph(rng)
        return np.concatenate([graph & self.coupling.allowed, graph[None]])

    def check_draws(self, graphs: Bools) -> None:
        for group, allowed in enumerate(self.coupling.allowed):
            check_dags(self.target._replace(allowed=allowed), graphs[..., group, :, :])
        check_edges(self.target, graphs[..., -1, :, :])

    def mismatches(self, graphs: Bools) -> Ints:
        """[..., group], for stacks [...]."""
        differ = graphs[..., :-1, :, :] != graphs[..., -1:, :, :]
        return np.asarray(np.count_nonzero(differ & self.coupling.free, axis=(-2, -1)))

    def fitting_strengths(self, graphs: Bools) -> Floats:
        """[..., group]: the β that best explains its mismatches, with none counted as half."""
        free = np.count_nonzero(self.coupling.free, axis=(1, 2))
        return np.asarray(np.log((free + 1) / (self.mismatches(graphs) + 0.5)))

    def node_log_posteriors(self, graphs: Bools) -> Floats:
        free, levels = (
            self.coupling.free,
            np.searchsorted(STRENGTHS, self.fitting_strengths(graphs)),
        )
        priors = _node_log_priors(self.coupling, graphs, levels)
        if not len(self.coupling.log_partitions):
            priors -= np.log1p(np.exp(-STRENGTHS[levels])) @ free.sum(axis=2)
        return np.asarray(priors + _scores(self.coupling, graphs).sum(axis=1))

    def trace(self, graphs: Bools, strengths: Floats) -> Floats:
        """A group's fit is its score alone. The hypernetwork has their sum, and their mean β."""
        scores = _scores(self.coupling, graphs).sum(axis=2)
        fits = np.column_stack([scores, scores.sum(axis=1)])
        couplings = np.column_stack([strengths, strengths.mean(axis=1)])
        return np.stack([fits, np.count_nonzero(graphs, (2, 3)), couplings], axis=-1)


@kernel
def _scores(coupling: Coupling, graphs: Bools) -> Floats:
    """[draw, group, node]"""
    draws, layers, nodes, columns = graphs.shape
    scores, no_odds = np.zeros((draws, layers - 1, nodes)), np.zeros((nodes, columns))
    for group in range(layers - 1):
        target = group_target(coupling, group, no_odds)
        for draw in range(draws):
            found = family_log_posteriors(target, graphs[draw, group : group + 1])
            for node in range(nodes):
                scores[draw, group, node] = found[0, node]
    return scores


@kernel
def _node_log_priors(coupling: Coupling, graphs: Bools, levels: Ints) -> Floats:
    log_odds, priors = coupling.hyper.log_odds, np.zeros((len(graphs), graphs.shape[2]))
    for draw in range(len(graphs)):
        stack = graphs[draw]
        for node in range(priors.shape[1]):
            priors[draw, node] = node_log_prior(coupling, log_odds, stack, levels[draw], node)
    return priors
