"""Whether the data speak for a link, against it, or not at all."""

import functools
import pickle

import numpy as np
from numpy.typing import NDArray

from mixbn._numba.decorators import kernel
from mixbn.arrays import Floats, Ints
from mixbn.graph.dag import Dag, is_marked, make_dag, mark_descendants, toggle
from mixbn.graph.edge_index import at_lag, either_way, reverse
from mixbn.model.graph_prior import GraphPrior

LEAST_PRESENT = 0.85
FALSE_SHARE, FALSE_LINKS = 0.05, 0.5
"""The present links are expected to hold at most this share of false ones, or else so many."""
STRONG_BAYES_FACTOR = 10
GRADES = ("undecided", "present", "absent")
_EDGE_VISITS = 500_000


def least_present(probabilities: Floats) -> float:
    """The probability that a present link must reach, given that of every link once.

    Links are taken from the most probable down while the expected false ones stay within bounds
    (the Bayesian false discovery rate). Equally probable links stand or fall together.
    """
    levels, counts = np.unique(probabilities[probabilities >= LEAST_PRESENT], return_counts=True)
    shown, false = np.cumsum(counts[::-1]), np.cumsum((counts * (1 - levels))[::-1])
    too_many = false > np.maximum(FALSE_LINKS, FALSE_SHARE * shown)
    return float(np.nextafter(levels[::-1][too_many][0], 1)) if too_many.any() else LEAST_PRESENT


def evidence(prior: GraphPrior, links: Floats, shares: Floats | float) -> NDArray[np.str_]:
    """[child, parent]. `shares` are as in `grade`."""
    once = links * prior.allowed
    same_time = at_lag(once, 0)
    same_time[:] = np.tril(np.maximum(same_time, same_time.T))
    return np.take(GRADES, grade(links, prior_links(prior), least_present(once), shares))


def grade(links: Floats, prior: Floats, least: Floats | float, shares: Floats | float) -> Ints:
    """Each link's place in GRADES, from its probability after and before the data.

    `shares` discount the evidence against each link. At 0, it is never absent.
    """
    # The Bayes factor is support / doubt, left undivided as either may be 0.
    support, doubt = links * (1 - prior), (1 - links) * prior * shares
    absent = (doubt >= STRONG_BAYES_FACTOR * support) & (links < 0.5) & np.greater(shares, 0)
    return np.asarray((links >= least) + 2 * absent)


def normal_log_bayes_factor(estimates: Floats, errors: Floats, width: Floats | float) -> Floats:
    """For weights that are normal with this standard deviation, against weights of 0."""
    shrinkage = width**2 / (width**2 + errors**2)
    return np.asarray((np.log1p(-shrinkage) + shrinkage * (estimates / errors) ** 2) / 2)


def prior_links(prior: GraphPrior) -> Floats:
    """Each link's probability before the data. Acyclicity and fan-in keep it below its odds."""
    # Most groups have equal priors, which are then sampled once. Only bytes can be a cache's key.
    return _links_under(pickle.dumps(prior)).copy()


@functools.lru_cache(maxsize=4)
def _links_under(pickled: bytes) -> Floats:
    prior: GraphPrior = pickle.loads(pickled)
    sweeps = max(_EDGE_VISITS // prior.allowed.size, 20)
    arrows = prior.required.astype(np.float64)
    _sample_prior(prior, make_dag(prior.required), np.random.default_rng(0), sweeps, arrows)
    links = either_way(arrows)
    # Links that the prior treats alike are pooled, which removes most of the noise.
    odds = np.select([prior.required, ~prior.allowed], [np.inf, -np.inf], prior.log_odds)
    forward = np.unique(odds, return_inverse=True)[1] + 1
    kind = np.unique(forward * (forward.max() + 1) + reverse(forward), return_inverse=True)[1]
    means = np.bincount(kind.ravel(), links.ravel()) / np.bincount(kind.ravel())
    return np.asarray(means[kind])


@kernel
def _sample_prior(
    prior: GraphPrior, dag: Dag, rng: np.random.Generator, sweeps: int, arrows: Floats
) -> None:
    """Add to `arrows` each optional edge's mean conditional probability under a Gibbs sampler."""
    nodes, columns = arrows.shape
    for sweep in range(-(sweeps // 4), sweeps):
        for child in range(nodes):
            mark_descendants(dag, child)
            for parent in range(columns):
                if not prior.allowed[child, parent] or prior.required[child, parent]:
                    continue
                present = dag.graph[child, parent]
                full = dag.parent_count[child] >= prior.fan_in
                if not present and (full or is_marked(dag, parent)):
                    continue
                others = dag.parent_count[child] - present
                growth = prior.size_prior[others + 1] - prior.size_prior[others]
                chance = 1 / (1 + np.exp(-prior.log_odds[child, parent] - growth))
                arrows[child, parent] += chance / sweeps if sweep >= 0 else 0.0
                if (rng.random() < chance) != present:
                    toggle(dag, child, parent)
