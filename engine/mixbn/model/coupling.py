"""Coupled groups: each group's graph is drawn towards a hypernetwork, with a strength β of its own.

A group's prior is exp(-β × mismatches) / Z, where Z counts every node's parent sets as if no cycle
could form. Graphs come in stacks [layer, child, parent]: the groups, then the hypernetwork.
"""

import numpy as np
from scipy import special

from mixbn.arrays import Floats
from mixbn.model.graph_prior import GraphPrior
from mixbn.model.size_prior import log_choose

MOST_COUPLING = 30.0
_LEVELS = 1024
COUPLINGS = (np.arange(_LEVELS) + 0.5) * MOST_COUPLING / _LEVELS
"""β is uniform over these levels. On a grid it can be drawn exactly, also under a fan-in limit."""
SLACKS = np.exp(-COUPLINGS)
"""The weight of a mismatch."""
EDGE_LOG_PARTITIONS = np.log1p(SLACKS)
"""Without a fan-in limit, log Z is this for each edge that a group is free to have."""


def log_partition(candidates: int, held: int, room: int) -> Floats:
    """[level]: sets are counted by the shared parents that they keep, and the others they add."""
    kept, added = np.arange(min(held, room) + 1), np.arange(min(candidates - held, room) + 1)
    keeping = log_choose(held, kept[-1])[:, None] - np.outer(held - kept, COUPLINGS)
    adding = log_choose(candidates - held, added[-1])[:, None] - np.outer(added, COUPLINGS)
    adding_at_most = np.logaddexp.accumulate(adding)[np.minimum(room - kept, added[-1])]
    return np.asarray(np.logaddexp.reduce(keeping + adding_at_most))


def marginal_log_odds(hyper: GraphPrior) -> Floats:
    """An edge's prior odds in one group, with β and the hypernetwork averaged out."""
    mismatch, chance = np.mean(SLACKS / (1 + SLACKS)), special.expit(hyper.log_odds)
    return np.asarray(special.logit(chance + mismatch * (1 - 2 * chance)))
