"""A whole new sampler: this module, and the entry that REGISTERING adds as if it were typed in."""

import numpy as np

from mixbn.graph.cpdag import are_acyclic
from mixbn.samplers.base import Sampler

REGISTERING = """
from mixbn.sampler_registry import SAMPLERS, SamplerEntry
SAMPLERS["toy"] = SamplerEntry(
    make="tests.samplers.toy:FlipSampler",
    help="Toy flips one edge at a time.",
    description="a toy Metropolis sampler",
)
"""


class FlipSampler(Sampler):
    default_burn_in = 50
    default_thinning = 1

    def advance(self, state, rng, first, draws):
        edges = np.argwhere(self.prior.allowed & ~self.prior.required)
        for graph in draws.graphs:
            for _ in range(self.thinning):
                pair = np.array([state["graph"]] * 2)
                pair[1, *rng.choice(edges)] ^= True
                now, new = self.posterior.node_log_posteriors(pair).sum(axis=1)
                is_valid = are_acyclic(pair) and pair.sum(axis=2).max() <= self.prior.fan_in
                if np.log(rng.random()) < new - now and is_valid:
                    state["graph"] = pair[1]
            graph[:] = state["graph"]
