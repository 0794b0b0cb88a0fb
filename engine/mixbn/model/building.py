"""Resolves the mode, prior and knowledge into a posterior, so that no sampler knows of them."""

import math

import numpy as np
from scipy import special

from mixbn import knowledge
from mixbn.arrays import Bools, Floats, Ints
from mixbn.diary.roles import Roles
from mixbn.errors import InputError
from mixbn.model.bge import BgePrior, SufficientStatistics
from mixbn.model.graph_prior import GraphPrior
from mixbn.model.posterior import GraphPosterior
from mixbn.model.size_prior import log_set_priors, usual_log_odds
from mixbn.preprocess.observations import Observations
from mixbn.settings import MODES, Settings

MAX_ITEMS = 500
_DECISIVE = 5.0
"""The log-likelihood ratio at which a link becomes present, at about three standard errors."""
_WITHIN_ERROR = 0.3
"""A link's own size is an estimate, which falls short by this much by chance alone."""
DIARY_SCALE = 6.0
_DIARY_UNEXPLAINED = 0.35
"""In diaries, the other items leave at least about this share of most items' variance."""


def check_item_count(count: int) -> None:
    if count > MAX_ITEMS:
        raise InputError(
            f"There are {count:,} items, and the limit is {MAX_ITEMS}. Choose fewer, or fit a "
            "dynamic network.",
            option="items",
        )


def build_posterior(observations: Observations, settings: Settings, roles: Roles) -> GraphPosterior:
    items = observations.items
    allowed = _allowed_edges(observations, settings, roles)
    columns = allowed.shape[1]
    fan_in = min(settings.fan_in or columns, columns)
    log_odds = _log_odds(observations, settings, roles)[:, :columns] * allowed
    size_prior, usual_odds = _size_prior(int(allowed.sum(axis=1).max()), fan_in, columns, settings)
    required = np.zeros_like(allowed)
    for belief in knowledge.parse_beliefs(settings.knowledge):
        if edge := knowledge.locate(belief, items, allowed):
            chance = belief.probability
            allowed[edge], required[edge] = chance > 0, chance == 1
            log_odds[edge] = special.logit(chance) - usual_odds if 0 < chance < 1 else 0.0
    log_odds -= _shortfall(observations) * (allowed & ~required)
    knowledge.check_required(required, items, fan_in)
    prior = GraphPrior(log_odds, allowed, required, fan_in, size_prior)
    return given(prior, observations, settings)


def given(prior: GraphPrior, observations: Observations, settings: Settings) -> GraphPosterior:
    """The posterior given these data. An item that is constant in them gets no edges."""
    bge = bge_prior(settings, observations.unexplained)
    count, columns = observations.effective_count, prior.allowed.shape[1]
    sizes = np.array([bge.size_score(parents, count) for parents in range(columns + 1)])
    varies = np.array([item not in observations.constant for item in observations.items])
    allowed = prior.allowed & (np.outer(varies, np.resize(varies, columns)) | prior.required)
    gram = bge.gram(observations.scatter, observations.mean, count)
    statistics = SufficientStatistics(gram, float(bge.dof + count), sizes + prior.size_prior)
    return GraphPosterior(prior._replace(allowed=allowed), statistics)


def bge_prior(settings: Settings, unexplained: float = 1.0) -> BgePrior:
    """The scale acts as noise on every item, which makes false links where they have far less."""
    scale = DIARY_SCALE * float(np.clip(unexplained / _DIARY_UNEXPLAINED, 1e-3, 1))
    return BgePrior(settings.bge_scale or scale, settings.bge_mean_weight, settings.bge_freedom)


def _shortfall(observations: Observations) -> Floats:
    """The log odds that a link forgoes for resting on less than the score counts.

    The score overstates its log-likelihood ratio by 1 / share. This takes the excess back at the
    point where a link becomes present. Far beyond that it would only push the link out of a
    hypernetwork, though every group has it.
    """
    excess = (1 / observations.shares - 1 - _WITHIN_ERROR).clip(0)
    return np.asarray(_DECISIVE * excess * ~observations.is_clear if excess.any() else excess)


def _allowed_edges(observations: Observations, settings: Settings, roles: Roles) -> Bools:
    """A covariate is a node with no parents, which predicts items at its own time in any mode."""
    items, mode = observations.items, MODES[settings.mode]
    is_item = np.array([name not in observations.covariates for name in items])
    others = ~np.eye(len(items), dtype=np.bool_)
    blocks = [others & mode.same_time & is_item]
    for covariate in observations.covariates:
        targets = roles.covariate_targets.get(covariate) or items
        blocks[0][:, items.index(covariate)] = [name in targets for name in items]
    if mode.lagged:
        regulates = np.array([name in (roles.regulators or items) for name in items])
        blocks.append((others | settings.self_loops) & is_item & regulates)
    return np.asarray(np.hstack(blocks) & is_item[:, None])


def _log_odds(observations: Observations, settings: Settings, roles: Roles) -> Floats:
    nodes, covariates = len(observations.items), len(observations.covariates)
    if settings.prior != "sparse":
        return np.zeros((nodes, 2 * nodes))
    others = nodes - covariates - 1
    # A same-time link can point either way, so each arrow has half of the link's odds.
    arrow = sparse_log_odds(settings.same_time_links, others) - math.log(2)
    same_time = np.full((nodes, nodes), arrow)
    same_time[:, nodes - covariates :] = sparse_log_odds(settings.lagged_links, covariates)
    regulators = set(roles.regulators or observations.items[: others + 1])
    sources = (len(regulators - {item}) for item in observations.items)
    lagged = np.array([[sparse_log_odds(settings.lagged_links, n)] * nodes for n in sources])
    np.fill_diagonal(lagged, special.logit(settings.self_loop_chance))
    return np.hstack([same_time, lagged])


def _size_prior(
    candidates: int, fan_in: int, columns: int, settings: Settings
) -> tuple[Floats, float]:
    """By size, and the log odds that it gives an edge."""
    if settings.prior != "poisson" or not candidates:
        return np.zeros(columns + 1), 0.0
    found = log_set_priors(candidates, fan_in, settings.poisson_shape, settings.poisson_rate)
    # Larger sets never occur, but a reversal passes through them and needs finite weights.
    padded = np.pad(found, (0, columns + 1 - len(found)), mode="edge")
    return padded, usual_log_odds(found, candidates)


def sparse_log_odds(links: float, candidates: int | Ints) -> Floats:
    """Of each candidate, when so many links are expected. Its probability is at most one half."""
    return np.asarray(special.logit(np.minimum(links / np.maximum(candidates, 1), 0.5)))
