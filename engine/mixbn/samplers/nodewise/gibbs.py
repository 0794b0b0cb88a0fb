"""Gibbs scans where no edge can close a cycle, so that each node's parents are a problem apart.

Conditional probabilities are averaged in place of 0/1 counts (Rao-Blackwellisation).
"""

import numpy as np

from mixbn._numba.cancellation import check_cancelled
from mixbn._numba.decorators import kernel
from mixbn._numba.vectors import vector_exp
from mixbn.arrays import Bools, Floats, Ints
from mixbn.model.graph_prior import GraphPrior
from mixbn.model.posterior import GraphPosterior
from mixbn.samplers.base import STARTING_PARENTS
from mixbn.samplers.moves.gibbs import replace_parent, scan_node
from mixbn.samplers.moves.scored_graph import (
    Replica,
    ScoredGraph,
    Scorer,
    make_scored,
    make_scorer,
    refresh,
)

BATCHES = 4


class NodewiseChain:
    def __init__(self, posterior: GraphPosterior, seed: int, kept: int) -> None:
        self._posterior, self._rng = posterior, np.random.default_rng(seed)
        self._network = make_scored(posterior.random_graph(self._rng, STARTING_PARENTS))
        self.graphs: Bools = np.zeros((kept, *posterior.shape), np.bool_)
        """An even sample of each node's latest scans."""
        self.means: Floats = np.zeros((BATCHES, *posterior.shape))
        """[batch, child, parent]: each edge's probability in the same scans."""

    def scan(self, children: Ints, scans: int) -> None:
        """`scans` is a multiple of the batches."""
        prior, scorer = self._posterior.prior, make_scorer(self._posterior.statistics)
        self.means[:, children] = 0
        _scan(prior, scorer, self._network, self._rng, children, scans, self.graphs, self.means)
        check_cancelled()


@kernel
def _scan(
    prior: GraphPrior,
    scorer: Scorer,
    network: ScoredGraph,
    rng: np.random.Generator,
    children: Ints,
    scans: int,
    graphs: Bools,
    means: Floats,
) -> None:
    replica = Replica(prior, scorer, network, rng, 1.0)
    for child in children:
        present = network.dag.graph[child]
        for scan in range(scans):
            if scorer.alarm[0]:
                return
            # Scans alone seldom get from one of two near-duplicate predictors to the other.
            if network.dag.parent_count[child]:
                replace_parent(replica, child)
            scan_node(replica, child)
            refresh(scorer, network, child)
            has_room = network.dag.parent_count[child] < prior.fan_in
            for parent in range(len(present)):
                log_odds = network.gains[child, parent] + prior.log_odds[child, parent]
                possible = prior.allowed[child, parent] & (has_room | present[parent])
                chance = 1 / (1 + vector_exp(-log_odds)) if possible else 0.0
                chance = 1.0 if prior.required[child, parent] else chance
                means[scan * len(means) // scans, child, parent] += chance * len(means) / scans
                graphs[scan * len(graphs) // scans, child, parent] = present[parent]
