"""Order MCMC (Friedman and Koller): flip two nodes of an order, and draw a graph that fits it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mixbn._numba.cancellation import current_alarm
from mixbn._numba.decorators import inlined_kernel, inner_kernel, kernel
from mixbn.arrays import Bits, Bools, Floats, Ints
from mixbn.graph.bitsets import add_member
from mixbn.model.bge import SufficientStatistics, family_score
from mixbn.model.graph_prior import GraphPrior
from mixbn.model.posterior import Draws, GraphPosterior
from mixbn.model.validation import check_layout, check_order
from mixbn.samplers.base import Sampler, State
from mixbn.samplers.parent_sets import ParentSets, check_size, draw_family, make_parent_sets
from mixbn.settings import Settings

NEGLIGIBLE = 1e-18
_BIAS = (
    "Order MCMC is biased: it counts a network once for each order of the items that fits it, "
    "which favours networks with few same-time links and short paths."
)


class OrderSampler(Sampler[GraphPosterior]):
    default_burn_in = 10_000
    default_thinning = 10

    def __init__(self, posterior: GraphPosterior, settings: Settings) -> None:
        super().__init__(posterior, settings)
        check_size(self.prior, "Order MCMC", settings.candidates)
        self.notes = notes_on_order(self.prior, settings.candidates)

    def prepare(self) -> None:
        allowed = best_candidates(self.prior, self.settings.candidates, [self.posterior])
        self._table = make_parent_sets(self.posterior.with_prior(allowed=allowed))
        self._decay = decays(self._table.log_weights)

    def init(self, rng: np.random.Generator) -> State:
        return {"order": random_order(self.prior, rng)}

    def advance(self, state: State, rng: np.random.Generator, first: int, draws: Draws) -> None:
        order, alarm = state["order"], current_alarm()
        _draw(self._table, self._decay, order, rng, self.thinning, alarm, draws.graphs)

    def check_state(self, state: State) -> None:
        check_layout(state, {"order": (np.int64, self.shape[:1])})
        check_order(self.prior, state["order"])


class _Walk(NamedTuple):
    table: ParentSets
    decay: Floats
    order: Ints
    earlier: Bits
    """Scratch: the nodes before some position."""
    rng: np.random.Generator


def notes_on_order(prior: GraphPrior, candidates: int | None) -> tuple[str, ...]:
    notes = [_BIAS] if prior.needs_order().any() else []
    if candidates and candidates < prior.allowed.sum(axis=1).max():
        notes.append(
            f"Only each item's {candidates} best single parents were considered. "
            "Other arrows have probability 0 for that reason, whatever the data say."
        )
    return tuple(notes)


def random_order(prior: GraphPrior, rng: np.random.Generator) -> Ints:
    """One in which required parents come before their children."""
    waiting = rng.permutation(len(prior.required)).tolist()
    order = []
    while waiting:
        order.append(next(n for n in waiting if not prior.required[n, waiting].any()))
        waiting.remove(order[-1])
    return np.array(order, np.int64)


def decays(log_weights: Floats) -> Floats:
    """The ratio of the next weight to each one, where they descend."""
    return np.asarray(np.exp(np.minimum(np.diff(log_weights, append=0.0), 0.0)))


def best_candidates(
    prior: GraphPrior, count: int | None, groups: Sequence[GraphPosterior]
) -> Bools:
    """Each node's required parents, and so many others that do best as its only parent."""
    optional = prior.allowed & ~prior.required
    merit = np.where(optional, prior.log_odds, -np.inf)
    for group in groups:
        _add_single_parent_gains(group.statistics, group.prior.allowed, merit)
    rank = np.argsort(np.argsort(-merit, axis=1, kind="stable"), axis=1)
    return np.asarray(prior.required | (optional & (rank < (count or rank.size))))


@kernel
def _add_single_parent_gains(
    statistics: SufficientStatistics, allowed: Bools, merit: Floats
) -> None:
    family, factor = np.empty(2, np.int64), np.empty((2, 2))
    for child in range(merit.shape[0]):
        family[0] = child
        alone = family_score(statistics, family[:1], factor)
        for parent in range(merit.shape[1]):
            if allowed[child, parent]:
                family[0], family[1] = parent, child
                merit[child, parent] += family_score(statistics, family, factor) - alone


@kernel
def _draw(
    table: ParentSets,
    decay: Floats,
    order: Ints,
    rng: np.random.Generator,
    thinning: int,
    alarm: Bools,
    graphs: Bools,
) -> None:
    nodes, earlier = len(order), np.zeros(table.members.shape[1], np.uint64)
    walk = _Walk(table, decay, order, earlier, rng)
    scores, proposed = np.zeros(nodes), np.zeros(nodes)
    _score_stretch(walk, 0, nodes, scores)
    for draw in range(len(graphs)):
        for _ in range(thinning):
            if alarm[0]:
                return
            _flip(walk, scores, proposed)
        _mark_first(order, 0, earlier)
        for position in range(nodes):
            node = order[position]
            heaviest = _heaviest_within(table, node, earlier)
            goal = rng.random() * math.exp(scores[position] - table.log_weights[heaviest])
            _, entry = _add_up(walk, node, heaviest, goal)
            draw_family(table, node, entry, rng, graphs[draw])
            add_member(earlier, node)


@inner_kernel
def _flip(walk: _Walk, scores: Floats, proposed: Floats) -> None:
    order, rng = walk.order, walk.rng
    # The two may be the same: otherwise equally good orders would alternate in lockstep.
    one, other = int(rng.random() * len(order)), int(rng.random() * len(order))
    start, stop = min(one, other), max(one, other) + 1
    order[one], order[other] = order[other], order[one]
    _score_stretch(walk, start, stop, proposed)
    log_ratio = 0.0
    for position in range(start, stop):
        log_ratio += proposed[position] - scores[position]
    if rng.random() < math.exp(log_ratio):
        for position in range(start, stop):
            scores[position] = proposed[position]
    else:
        order[one], order[other] = order[other], order[one]


@inner_kernel
def _score_stretch(walk: _Walk, start: int, stop: int, scores: Floats) -> None:
    """For these positions, the log weight of all parent sets among the nodes before them."""
    table, _, order, earlier, _ = walk
    _mark_first(order, start, earlier)
    for position in range(start, stop):
        node = order[position]
        heaviest = _heaviest_within(table, node, earlier)
        scores[position] = -math.inf
        if heaviest >= 0:
            total, _ = _add_up(walk, node, heaviest, math.inf)
            scores[position] = table.log_weights[heaviest] + math.log(total)
        add_member(earlier, node)


@inlined_kernel
def _mark_first(order: Ints, count: int, earlier: Bits) -> None:
    for word in range(len(earlier)):
        earlier[word] = 0
    for position in range(count):
        add_member(earlier, order[position])


@inlined_kernel
def _heaviest_within(table: ParentSets, node: int, earlier: Bits) -> int:
    """The first parent set that fits, or -1 if a required parent comes too late."""
    for entry in range(table.bounds[node], table.bounds[node + 1]):
        if _is_within(table, entry, earlier):
            return entry
    return -1


@inlined_kernel
def _add_up(walk: _Walk, node: int, heaviest: int, goal: float) -> tuple[float, int]:
    """Sum the sets that fit until the total passes the goal. Returns it and the last set added.

    Weights are relative to the heaviest that fits, as beside the node's best they may all
    underflow.
    """
    table, decay, _, earlier, _ = walk
    total, weight, last = 0.0, 1.0, heaviest
    for entry in range(heaviest, table.bounds[node + 1]):
        fits = _is_within(table, entry, earlier)
        total += weight * fits
        last = max(last, entry * fits)
        weight *= decay[entry]
        if total > goal or weight < NEGLIGIBLE:
            break
    return total, last


@inlined_kernel
def _is_within(table: ParentSets, entry: int, earlier: Bits) -> bool:
    outside = table.members[entry, 0] & ~earlier[0]
    for word in range(1, len(earlier)):
        outside |= table.members[entry, word] & ~earlier[word]
    return bool(outside == 0)
