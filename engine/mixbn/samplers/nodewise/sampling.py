"""Runs each target's chains until its own scores are precise enough, and keeps only a summary."""

import math
from typing import NamedTuple

import numpy as np

from mixbn._numba.cancellation import Stepwise
from mixbn.arrays import Floats, Ints
from mixbn.diagnostics.convergence import MOST_BATCHES, MOST_R_HAT, STUCK_GAP, joint_precision
from mixbn.diagnostics.mixing import FEWEST_POINTS, mixing
from mixbn.samplers.nodewise import moves, scan
from mixbn.samplers.nodewise.block import COUNTED_POINTS, WARM_UP_POINTS, Block, Estimates
from mixbn.samplers.nodewise.moves import POINTS_A_BATCH, Counts, Family, Walkers
from mixbn.samplers.nodewise.regression import Design

FEWEST_STEPS = 1024
_FEWEST_BATCHES = MOST_BATCHES // 2
_BATCHES_BETWEEN_CHECKS = 4
_STARTING_PARENTS = 3
_HEAT_RATIO = 0.7


class Method(NamedTuple):
    """What the chains of all targets share."""

    seed: int
    chains: int
    heats: Floats
    far_starts: bool
    tolerance: float
    risk: float
    """One target's share of the chance that any score is off by more than the tolerance."""


class Effort(NamedTuple):
    """One attempt at one target. Attempts share nothing, so no chain needs to be kept."""

    warm_up: int
    fewest: int
    """Counted steps before the first check."""
    most: int
    every_rung: bool
    """Whether all heated copies move in each step. If not, they take turns."""


def heats_for(count: float) -> Floats:
    """Down to a heat at which the data weigh about as much as eight rows."""
    rungs = max(math.ceil(math.log(8 / count, _HEAT_RATIO)), 2)
    return np.asarray(_HEAT_RATIO ** np.arange(rungs))


def sample(
    block: Block, efforts: list[Effort], design: Design, method: Method
) -> Stepwise[Estimates]:
    found = Estimates.empty(block.cross.shape, method.chains)
    for row, effort in enumerate(efforts):
        yield from _sample_target(block, row, effort, design, method, found)
    return found


def _sample_target(
    block: Block, row: int, effort: Effort, design: Design, method: Method, found: Estimates
) -> Stepwise[None]:
    key = (int(block.targets[row]), effort.fewest)
    rng = np.random.default_rng(np.random.SeedSequence(method.seed, spawn_key=key))
    required, odds = np.flatnonzero(block.required[row]), block.log_odds[row]
    family = Family(
        cross=block.cross[row],
        own=float(block.own[row]),
        log_odds=odds,
        size_prior=block.size_prior[row],
        required=len(required),
        most=min(design.fan_in, len(required) + int(np.isfinite(odds).sum())),
        along=np.zeros(design.fan_in + 1),
        open_odds=odds.copy(),
    )
    base = scan.new_base(design)
    walkers = _starting_walkers(design, family, base, required, method, rng)
    counts = Counts(
        batches=np.zeros((method.chains, MOST_BATCHES, len(odds))),
        moments=np.zeros((3, len(odds))),
        full=np.zeros(method.chains),
        traces=np.zeros((2, method.chains, WARM_UP_POINTS + POINTS_A_BATCH * MOST_BATCHES)),
    )
    # Until a step is made, a trace shows where the chain started.
    counts.traces[0] = (walkers.scores + walkers.priors)[walkers.ladders[:, :1]]
    counts.traces[1] = walkers.sizes[walkers.ladders[:, :1]]
    heated = len(method.heats) - 1
    heated_moves = heated if effort.every_rung else min(heated, 1)
    length = max(effort.fewest // _FEWEST_BATCHES, 1)
    step, batches = -effort.warm_up, min(effort.fewest // length, MOST_BATCHES)
    while True:
        while step < batches * length:
            plan, stop = (effort.warm_up, length, heated_moves), batches * length
            step = moves.advance(design, family, base, walkers, counts, rng, plan, step, stop)
            yield
        _judge(counts, batches, length, method, found, row)
        if batches == MOST_BATCHES:
            _merge_batches(counts)
            batches, length = _FEWEST_BATCHES, 2 * length
        batches = min(batches + _BATCHES_BETWEEN_CHECKS, MOST_BATCHES)
        if found.settled[row] or batches * length > effort.most:
            break
    found.warm_up[row] = effort.warm_up
    found.score[row, required] = 1.0
    found.set_weights(row, counts.moments, block.unit[row])


def _starting_walkers(
    design: Design,
    family: Family,
    base: scan.Base,
    required: Ints,
    method: Method,
    rng: np.random.Generator,
) -> Walkers:
    """Random sets. Every other chain starts from one of the best pairs, since two parents that
    predict only together are the mode that a chain is most likely to miss."""
    ladders = np.arange(method.chains * len(method.heats)).reshape(method.chains, -1)
    members = np.zeros((ladders.size, design.fan_in + 1), np.int64)
    root, room = len(required), family.most - len(required)
    members[:, :root] = required
    sizes = np.full(ladders.size, root)
    if method.far_starts:
        free, extra = np.flatnonzero(np.isfinite(family.log_odds)), min(room, _STARTING_PARENTS)
        shuffled = rng.permuted(np.tile(free, (ladders.size, 1)), axis=1)
        members[:, root : root + extra] = shuffled[:, :extra]
        sizes += extra
    if method.far_starts and room >= 2:
        partners, values = (
            np.zeros(len(family.cross), np.int64),
            np.full_like(family.cross, -np.inf),
        )
        moves.best_partners(design, family, base, required, partners, values)
        for walker in ladders[1::2, 0]:
            if values[best := values.argmax()] > -np.inf:
                members[walker, root : root + 2] = best, partners[best]
                sizes[walker] = root + 2
                for used in (best, partners[best]):
                    values[used] = values[partners == used] = -np.inf
    scores, priors = np.zeros((2, ladders.size))
    walkers = Walkers(members, sizes, scores, priors, ladders, method.heats)
    moves.score_walkers(design, family, base, walkers)
    return walkers


def _merge_batches(counts: Counts) -> None:
    counts.batches[:, :_FEWEST_BATCHES] = counts.batches[:, ::2] + counts.batches[:, 1::2]
    counts.batches[:, _FEWEST_BATCHES:] = 0
    counted = counts.traces[:, :, WARM_UP_POINTS:]
    counted[:, :, : counted.shape[2] // 2] = counted[:, :, 1::2]


def _judge(
    counts: Counts, batches: int, length: int, method: Method, found: Estimates, row: int
) -> None:
    """Write the target's scores and verdict so far into its row."""
    means = counts.batches[:, :batches] / length
    chain_scores = means.mean(axis=1)
    scores, errors = chain_scores.mean(axis=0), mixing(means.transpose(2, 0, 1)).error
    counted = counts.traces[:, :, WARM_UP_POINTS : WARM_UP_POINTS + batches * POINTS_A_BATCH]
    if length < POINTS_A_BATCH:  # Then some points were never written.
        counted = counted[:, :, np.arange(batches * length) * POINTS_A_BATCH // length]
    traces = mixing(counted)
    precision = (
        joint_precision(errors[errors > 0], method.risk) if batches >= FEWEST_POINTS else 1.0
    )
    gap = np.ptp(chain_scores, axis=0).max()
    agree = gap < STUCK_GAP and traces.r_hat.max() < MOST_R_HAT
    enough = batches * length >= FEWEST_STEPS
    found.settled[row] = precision <= method.tolerance and agree and enough
    found.score[row], found.error[row] = np.minimum(scores, 1.0), errors
    found.precision[row], found.gap[row], found.steps[row] = precision, gap, batches * length
    found.at_fan_in[row] = counts.full.mean() / (batches * length)
    found.mixing[row] = traces.r_hat, traces.ess
    points = np.linspace(0, counted.shape[2] - 1, COUNTED_POINTS).round().astype(np.int64)
    found.traces[row] = np.dstack([counts.traces[:, :, :WARM_UP_POINTS], counted[:, :, points]])
    interest = scores + 20 * np.nan_to_num(errors)
    found.watched[row] = np.argsort(-interest, kind="stable")[: found.watched.shape[1]]
    found.chain_scores[row] = chain_scores[:, found.watched[row]].T
