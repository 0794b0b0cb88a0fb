"""Resolves the mode, prior and knowledge into a target, so that no sampler knows of them."""

import math

import numpy as np

from mixbn.compiling import Bools, Floats
from mixbn.data.observations import Observations
from mixbn.errors import InputError
from mixbn.model import knowledge
from mixbn.model.bge import BgePrior
from mixbn.model.settings import MODES, Settings
from mixbn.model.target import Target

MAX_ITEMS = 500


def build_target(observations: Observations, settings: Settings) -> Target:
    items = observations.items
    if len(items) > MAX_ITEMS:
        message = f"There are {len(items):,} items, and the limit is {MAX_ITEMS}. Choose fewer."
        raise InputError(message, option="items")
    allowed = _allowed_edges(len(items), settings)
    log_odds = _log_odds(len(items), settings)[:, : allowed.shape[1]] * allowed
    required = np.zeros_like(allowed)
    for belief in knowledge.parse_beliefs(settings.knowledge):
        if edge := knowledge.locate(belief, items, allowed):
            chance = belief.probability
            allowed[edge], required[edge] = chance > 0, chance == 1
            log_odds[edge] = _logit(chance) if 0 < chance < 1 else 0.0
    columns = allowed.shape[1]
    fan_in = min(settings.fan_in or columns, columns)
    knowledge.check_required(required, items, fan_in)
    prior = BgePrior(settings.bge_scale, settings.bge_mean_weight, settings.bge_freedom)
    count = observations.effective_count
    return Target(
        gram=prior.gram(observations.scatter, observations.mean, count),
        freedom=float(prior.freedom + count),
        size_score=np.array([prior.size_score(parents, count) for parents in range(columns + 1)]),
        log_odds=log_odds,
        allowed=allowed,
        required=required,
        fan_in=fan_in,
    )


def _allowed_edges(nodes: int, settings: Settings) -> Bools:
    mode = MODES[settings.mode]
    others = ~np.eye(nodes, dtype=np.bool_)
    blocks = [others & mode.same_time]
    if mode.lagged:
        blocks.append(others | settings.self_loops)
    return np.hstack(blocks)


def _log_odds(nodes: int, settings: Settings) -> Floats:
    if settings.prior == "uniform":
        return np.zeros((nodes, 2 * nodes))
    others = max(nodes - 1, 1)
    # A same-time link can point either way, so each arrow has half of the link's odds.
    same_time = _logit(min(settings.same_time_links / others, 0.5)) - math.log(2)
    lagged = np.full((nodes, nodes), _logit(min(settings.lagged_links / others, 0.5)))
    np.fill_diagonal(lagged, _logit(settings.self_loop_chance))
    return np.hstack([np.full((nodes, nodes), same_time), lagged])


def _logit(probability: float) -> float:
    return math.log(probability / (1 - probability))
