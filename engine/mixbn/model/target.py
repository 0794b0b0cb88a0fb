"""The posterior over graphs, as the plain arrays that every sampler sees."""

from typing import NamedTuple

from mixbn.arrays import Bools, Floats


class Target(NamedTuple):
    """Edge arrays are [child, parent]. Parents are the nodes, then any lagged copies of them."""

    gram: Floats
    """The BGe posterior scale matrix R over all parents, divided by `freedom`."""
    freedom: float
    """a + m: the prior's spare degrees of freedom plus the number of observations."""
    size_score: Floats
    """c(p): the part of a family's score that depends only on its number of parents."""
    log_odds: Floats
    """Prior log odds of each edge; 0 where the edge is forbidden or required."""
    allowed: Bools
    required: Bools
    fan_in: int
    """The most parents that a node may have."""
    size_prior: Floats
    """A parent set's log prior by its size, beside its edges' odds. `size_score` includes it."""

    def possible_parents(self) -> int:
        return int(self.allowed.any(axis=0).sum())

    def one_way(self) -> Bools:
        """The same-time arrows that may not be reversed."""
        nodes = len(self.allowed)
        irreversible: Bools = self.required[:, :nodes] | ~self.allowed[:, :nodes].T
        return irreversible.copy(order="C")
