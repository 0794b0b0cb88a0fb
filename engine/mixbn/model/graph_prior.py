"""The prior over graphs: which edges there may be, and how likely each is before the data."""

from typing import NamedTuple

import numpy as np

from mixbn.arrays import Bools, Floats
from mixbn.graph.dag import add_where_valid, make_dag
from mixbn.graph.edge_index import at_lag


class GraphPrior(NamedTuple):
    """Edge arrays are [child, parent]. Parents are the nodes, then any lagged copies of them."""

    log_odds: Floats
    """Prior log odds of each edge; 0 where the edge is forbidden or required."""
    allowed: Bools
    required: Bools
    fan_in: int
    """The most parents that a node may have."""
    size_prior: Floats
    """A parent set's log prior by its size, beside its edges' odds."""

    def one_way(self) -> Bools:
        """The same-time arrows that may not be reversed."""
        irreversible: Bools = at_lag(self.required, 0) | ~at_lag(self.allowed, 0).T
        return irreversible.copy(order="C")

    def needs_order(self) -> Bools:
        """The nodes that could lie on a cycle. One that can have no parent, a covariate, cannot."""
        has_parents = self.allowed.any(axis=1)
        return np.asarray(has_parents & self.allowed[:, np.flatnonzero(has_parents)].any())

    def random_graph(self, rng: np.random.Generator, parents: float) -> Bools:
        """A valid graph in a random order, with about so many optional parents for each node."""
        nodes, columns = self.allowed.shape
        dag = make_dag(self.required)
        optional = self.allowed & ~self.required
        chosen = optional & (rng.random((nodes, columns)) < min(parents / columns, 0.5))
        add_where_valid(dag, rng.permutation(np.argwhere(chosen)).copy(order="C"), self.fan_in)
        return dag.graph
