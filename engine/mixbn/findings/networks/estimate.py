"""A network's posterior as arrays, and what it says of each link."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mixbn.arrays import Bools, Floats
from mixbn.findings.inputs import item_count
from mixbn.graph.edge_index import at_lag, either_way, reverse
from mixbn.model.evidence import GRADES, grade, least_present, prior_links
from mixbn.results.single import Result

CLEAR_SIGN = 0.99
"""A present link's weight has its sign with this probability. A prior cannot give it that."""
USUAL_WEIGHT = 0.2
"""The prior standard deviation of a weight that is judged by itself."""
SUPPORTED_DIRECTION = 0.9


def sparsified(draws: Floats, shares: Floats) -> Floats:
    """With each link kept in so large a share of the draws that have it, and 0 in the others."""
    chances = np.random.default_rng(0).random(draws.shape)
    upper = np.triu(at_lag(chances, 0))
    at_lag(chances, 0)[:] = upper + np.triu(upper, 1).swapaxes(1, 2)
    return np.asarray(draws * (chances < shares))


@dataclass(frozen=True, eq=False)
class Estimate:
    """Arrays end in [child, parent]. A link of two items at the same time fills both its cells."""

    listed: Bools
    """One cell for each allowed link."""
    draws: Floats
    """[draw]: the weights, which are 0 in a draw without the link."""
    probability: Floats
    prior: Floats
    decisive_shares: Floats
    """How much of the evidence against a link counts."""
    required: Bools
    trusted: Bools
    """Whether the probability is within the tolerance already."""
    p_direction: Floats
    directed: Bools
    is_sampled: bool
    """False during the warm-up, whose draws are no evidence."""

    def with_same_time(self, other: Self, items: int) -> Self:
        """With the other's links between items at the same time."""
        arrays = {}
        for field in (own for own in fields(self) if own.type is not bool):
            arrays[field.name] = array = getattr(self, field.name).copy()
            array[..., :items, :items] = getattr(other, field.name)[..., :items, :items]
        return replace(self, **arrays, is_sampled=self.is_sampled and other.is_sampled)

    @property
    def allowed(self) -> Bools:
        return self.listed | reverse(self.listed)

    @cached_property
    def draw_counts(self) -> Floats:
        """The draws that have each link. NaN if none has."""
        counts = np.count_nonzero(self.draws, axis=0)
        return np.where(counts, counts, np.nan)

    @cached_property
    def weight(self) -> Floats:
        """Given the link."""
        return np.asarray(self.draws.sum(axis=0) / self.draw_counts)

    @cached_property
    def averaged_weight(self) -> Floats:
        """With 0 for the graphs that lack the link."""
        return np.asarray(self.probability * np.nan_to_num(self.weight))

    @cached_property
    def p_sign(self) -> Floats:
        return np.asarray(np.sum(self.draws * np.sign(self.weight) > 0, axis=0) / self.draw_counts)

    @cached_property
    def bayes_factor(self) -> Floats:
        """For the link. Evidence against it is discounted, as in `evidence`, but never reversed."""
        with np.errstate(divide="ignore", invalid="ignore"):
            factor = self.probability * (1 - self.prior) / ((1 - self.probability) * self.prior)
            discounted = np.fmin(factor / self.decisive_shares, 1)
        return np.where(self.required, np.nan, np.where(factor < 1, discounted, factor))

    @cached_property
    def evidence(self) -> NDArray[np.str_]:
        eligible = self.listed & ((self.p_sign >= CLEAR_SIGN) | self.required)
        least = np.where(eligible, least_present(self.probability[eligible]), np.inf)
        grades = grade(self.probability, self.prior, least, self.decisive_shares)
        return np.take(GRADES, grades * self.is_sampled)


def of_graph(result: Result, coefficients: Floats) -> Estimate:
    """Of the sampled graph. A same-time link has the coefficient of whichever arrow it has."""
    prior, items = result.problem.prior, item_count(result)
    forward, doubted = np.zeros(prior.allowed.shape), np.zeros_like(prior.allowed)
    forward[result.problem.cells] = np.nan_to_num(result.scores)
    doubted[result.problem.cells] = ~result.trusted
    child, parent = np.indices(forward.shape)
    probability, backward = either_way(result.arrows), reverse(forward)
    leads = (forward > backward) | ((forward == backward) & (parent < child))
    compelled = np.minimum(probability - backward, forward).clip(0)
    one_way = parent >= items
    p_direction = np.where(one_way, 1, compelled / np.where(probability > 0, probability, np.nan))
    draws = coefficients.copy()
    draws[:, :items, :items] += coefficients[:, :items, :items].swapaxes(1, 2)
    return Estimate(
        listed=prior.allowed & (leads | ~reverse(prior.allowed)),
        draws=draws,
        probability=probability,
        prior=prior_links(prior),
        decisive_shares=result.observations.decisive_shares,
        required=prior.required | reverse(prior.required),
        trusted=~(doubted | reverse(doubted)),
        p_direction=p_direction,
        directed=one_way | ((p_direction >= SUPPORTED_DIRECTION) & (probability > 0.5)),
        is_sampled=bool(result.draws),
    )
