"""Which parents each target may have, and how likely each is before the data."""

from typing import NamedTuple

import numpy as np
from scipy import special

from mixbn import knowledge
from mixbn._numba.decorators import kernel
from mixbn.arrays import Floats, Ints
from mixbn.model.building import sparse_log_odds
from mixbn.model.size_prior import log_set_priors, usual_log_odds
from mixbn.preprocess.transitions import Transitions
from mixbn.settings import Settings


class Priors(NamedTuple):
    """Candidates are the covariates, then the lagged regulators."""

    log_odds: Floats
    """[target, candidate]: -inf where the edge is forbidden, and inf where it is required."""
    kinds: Ints
    """[target]: its row of `sizes`."""
    sizes: Floats
    """[kind, size]: the log prior of one set, beside its members' odds."""

    @property
    def fan_in(self) -> int:
        return int(self.sizes.shape[1] - 1)

    def arrows(self, targets: Ints) -> Floats:
        """[target, candidate]: each edge's probability before the data."""
        odds = self.log_odds[targets]
        chances, ordered = special.expit(odds), np.sort(odds, axis=1)
        if self.fan_in == odds.shape[1] and not self.sizes.any():
            return np.asarray(chances)
        alike: dict[tuple[int, bytes], list[int]] = {}
        for row, kind in enumerate(self.kinds[targets].tolist()):
            alike.setdefault((kind, ordered[row].tobytes()), []).append(row)
        for (kind, _), rows in alike.items():
            values = ordered[rows[0]]
            free = values[np.isfinite(values)]
            if len(free):
                inclusion = inclusion_chances(free, self.sizes[kind, np.isposinf(values).sum() :])
                at = np.searchsorted(free, odds[rows]).clip(max=len(free) - 1)
                chances[rows] = np.where(np.isfinite(odds[rows]), inclusion[at], chances[rows])
        return np.asarray(chances)


def make_priors(seen: Transitions, settings: Settings) -> Priors:
    regulators, covariates = len(seen.regulators), len(seen.covariates)
    column_of = {name: covariates + at for at, name in enumerate(seen.regulators)}
    own = np.array([column_of.get(name, -1) for name in seen.targets])
    loops = np.flatnonzero(own >= 0)
    log_odds = np.zeros((len(own), covariates + regulators))
    loop_odds = 0.0
    if settings.prior == "sparse":
        others = regulators - (own >= 0)
        log_odds[:, covariates:] = sparse_log_odds(settings.lagged_links, others)[:, None]
        log_odds[:, :covariates] = sparse_log_odds(settings.lagged_links, covariates)
        loop_odds = special.logit(settings.self_loop_chance)
    log_odds[loops, own[loops]] = loop_odds if settings.self_loops else -np.inf
    log_odds[:, :covariates][~seen.covariate_allowed] = -np.inf
    counts, kinds = np.unique(np.isfinite(log_odds).sum(axis=1), return_inverse=True)
    fan_in = min(settings.fan_in or log_odds.shape[1], log_odds.shape[1])
    sizes = np.zeros((len(counts), fan_in + 1))
    usual_odds = np.zeros(len(counts))
    if settings.prior == "poisson":
        sizes -= np.inf
        for kind, count in enumerate(counts.tolist()):
            found = log_set_priors(count, fan_in, settings.poisson_shape, settings.poisson_rate)
            sizes[kind, : len(found)] = found
            usual_odds[kind] = usual_log_odds(found, count)
    _add_beliefs(log_odds, usual_odds[kinds], seen, settings)
    knowledge.check_fan_in(np.isposinf(log_odds), seen.targets, fan_in)
    return Priors(log_odds, kinds, sizes)


def _add_beliefs(log_odds: Floats, usual: Floats, seen: Transitions, settings: Settings) -> None:
    """`usual` are the log odds that the size prior alone gives each target's edges."""
    rows = {name: row for row, name in enumerate(seen.targets)}
    sources = [*((name, 0) for name in seen.covariates), *((name, 1) for name in seen.regulators)]
    columns = {source: column for column, source in enumerate(sources)}
    known = {*seen.targets, *seen.covariates}
    for belief in knowledge.parse_beliefs(settings.knowledge):
        knowledge.check_names(belief, known)
        row, column = rows.get(belief.child), columns.get((belief.parent, belief.lag))
        if row is not None and column is not None and log_odds[row, column] > -np.inf:
            log_odds[row, column] = special.logit(belief.probability) - usual[row]
        else:
            knowledge.check_dispensable(belief)


@kernel
def inclusion_chances(log_odds: Floats, size_prior: Floats) -> Floats:
    """Each candidate's probability, when a set weighs its size's prior times its members' odds."""
    count, sizes = len(log_odds), len(size_prior)
    # [candidate, size so far]: the weight of all ways to finish the set from that candidate on.
    rest = np.full((count + 1, sizes + 1), -np.inf)
    rest[count, :sizes] = size_prior
    for at in range(count - 1, -1, -1):
        for size in range(min(at + 1, sizes)):
            rest[at, size] = np.logaddexp(rest[at + 1, size], log_odds[at] + rest[at + 1, size + 1])
    chances, reached = np.zeros(count), np.zeros(sizes + 1)
    reached[0] = 1.0
    for at in range(count):
        for size in range(min(at + 1, sizes) - 1, -1, -1):
            if reached[size] > 0:
                taken = reached[size] * np.exp(
                    log_odds[at] + rest[at + 1, size + 1] - rest[at, size]
                )
                reached[size] -= taken
                reached[size + 1] += taken
                chances[at] += taken
    return chances
