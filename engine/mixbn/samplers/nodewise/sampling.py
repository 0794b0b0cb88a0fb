"""Runs each target's chains until its own scores are precise enough, and keeps only a summary."""

import math
from typing import NamedTuple

import numpy as np

from mixbn._numba.cancellation import Stepwise
from mixbn.arrays import Floats, Ints
from mixbn.diagnostics.convergence import MOST_BATCHES, MOST_R_HAT, STUCK_GAP, joint_precision
from mixbn.diagnostics.mixing import FEWEST_POINTS, mixing
from mixbn.samplers.nodewise import enumeration, moves, scan
from mixbn.samplers.nodewise.block import COUNTED_POINTS, WARM_UP_POINTS, Block, Estimates
from mixbn.samplers.nodewise.moves import POINTS_A_BATCH, Replicas, TargetRegression, Totals
from mixbn.samplers.nodewise.regression import Design

FEWEST_STEPS = 1024
_FEWEST_BATCHES = MOST_BATCHES // 2
_BATCHES_BETWEEN_CHECKS = 4
_STARTING_PARENTS = 3
_LEVEL_RATIO = 0.7


class ChainSettings(NamedTuple):
    """What the chains of all targets share."""

    seed: int
    chains: int
    inverse_temperatures: Floats
    far_starts: bool
    tolerance: float
    risk: float
    """One target's share of the chance that any score is off by more than the tolerance."""


class Attempt(NamedTuple):
    """One attempt at one target. Attempts share nothing, so no chain needs to be kept."""

    warm_up: int
    fewest: int
    """Counted steps before the first check."""
    most: int
    every_level: bool
    """Whether all tempered copies move in each step. If not, they take turns."""


def inverse_temperatures_for(count: float) -> Floats:
    """Down to one at which the data weigh about as much as eight rows."""
    levels = max(math.ceil(math.log(8 / count, _LEVEL_RATIO)), 2)
    return np.asarray(_LEVEL_RATIO ** np.arange(levels))


def solve(
    block: Block, attempts: list[Attempt], design: Design, settings: ChainSettings
) -> Stepwise[Estimates]:
    """With an attempt for each target, or exactly if there is none."""
    if not attempts:
        return (yield from enumeration.solve(block, design))
    found = Estimates.empty(block.cross.shape, settings.chains)
    for row, attempt in enumerate(attempts):
        yield from _sample_target(block, row, attempt, design, settings, found)
    return found


def _sample_target(
    block: Block,
    row: int,
    attempt: Attempt,
    design: Design,
    settings: ChainSettings,
    found: Estimates,
) -> Stepwise[None]:
    key = (int(block.targets[row]), attempt.fewest)
    rng = np.random.default_rng(np.random.SeedSequence(settings.seed, spawn_key=key))
    required, odds = np.flatnonzero(block.required[row]), block.log_odds[row]
    target = TargetRegression(
        design=design,
        base=scan.new_base(design),
        cross=block.cross[row],
        own=float(block.own[row]),
        log_odds=odds,
        size_prior=block.size_prior[row],
        required=len(required),
        most=min(design.fan_in, len(required) + int(np.isfinite(odds).sum())),
        along=np.zeros(design.fan_in + 1),
        open_odds=odds.copy(),
    )
    replicas = _starting_replicas(target, required, settings, rng)
    totals = Totals(
        batches=np.zeros((settings.chains, MOST_BATCHES, len(odds))),
        moments=np.zeros((3, len(odds))),
        full=np.zeros(settings.chains),
        traces=np.zeros((2, settings.chains, WARM_UP_POINTS + POINTS_A_BATCH * MOST_BATCHES)),
    )
    # Until a step is made, a trace shows where the chain started.
    totals.traces[0] = (replicas.scores + replicas.priors)[replicas.ladders[:, :1]]
    totals.traces[1] = replicas.sizes[replicas.ladders[:, :1]]
    tempered = len(settings.inverse_temperatures) - 1
    tempered_moves = tempered if attempt.every_level else min(tempered, 1)
    length = max(attempt.fewest // _FEWEST_BATCHES, 1)
    step, batches = -attempt.warm_up, min(attempt.fewest // length, MOST_BATCHES)
    while True:
        while step < batches * length:
            plan, stop = (attempt.warm_up, length, tempered_moves), batches * length
            step = moves.advance(target, replicas, totals, rng, plan, step, stop)
            yield
        _diagnose(totals, batches, length, settings, found, row)
        if batches == MOST_BATCHES:
            _merge_batches(totals)
            batches, length = _FEWEST_BATCHES, 2 * length
        batches = min(batches + _BATCHES_BETWEEN_CHECKS, MOST_BATCHES)
        if found.settled[row] or batches * length > attempt.most:
            break
    found.warm_up[row] = attempt.warm_up
    found.probability[row, required] = 1.0
    found.set_weights(row, totals.moments, block.unit[row])


def _starting_replicas(
    target: TargetRegression, required: Ints, settings: ChainSettings, rng: np.random.Generator
) -> Replicas:
    """Random sets. Every other chain starts from one of the best pairs, since two parents that
    predict only together are the mode that a chain is most likely to miss."""
    ladders = np.arange(settings.chains * len(settings.inverse_temperatures)).reshape(
        settings.chains, -1
    )
    members = np.zeros((ladders.size, target.design.fan_in + 1), np.int64)
    root, room = len(required), target.most - len(required)
    members[:, :root] = required
    sizes = np.full(ladders.size, root)
    if settings.far_starts:
        free, extra = np.flatnonzero(np.isfinite(target.log_odds)), min(room, _STARTING_PARENTS)
        shuffled = rng.permuted(np.tile(free, (ladders.size, 1)), axis=1)
        members[:, root : root + extra] = shuffled[:, :extra]
        sizes += extra
    if settings.far_starts and room >= 2:
        partners = np.zeros(len(target.cross), np.int64)
        values = np.full_like(target.cross, -np.inf)
        moves.best_partners(target, required, partners, values)
        for replica in ladders[1::2, 0]:
            if values[best := values.argmax()] > -np.inf:
                members[replica, root : root + 2] = best, partners[best]
                sizes[replica] = root + 2
                for used in (best, partners[best]):
                    values[used] = values[partners == used] = -np.inf
    scores, priors = np.zeros((2, ladders.size))
    replicas = Replicas(members, sizes, scores, priors, ladders, settings.inverse_temperatures)
    moves.score_replicas(target, replicas)
    return replicas


def _merge_batches(totals: Totals) -> None:
    totals.batches[:, :_FEWEST_BATCHES] = totals.batches[:, ::2] + totals.batches[:, 1::2]
    totals.batches[:, _FEWEST_BATCHES:] = 0
    counted = totals.traces[:, :, WARM_UP_POINTS:]
    counted[:, :, : counted.shape[2] // 2] = counted[:, :, 1::2]


def _diagnose(
    totals: Totals, batches: int, length: int, settings: ChainSettings, found: Estimates, row: int
) -> None:
    """Write the target's scores and verdict so far into its row."""
    means = totals.batches[:, :batches] / length
    by_chain = means.mean(axis=1)
    chances, errors = by_chain.mean(axis=0), mixing(means.transpose(2, 0, 1)).error
    counted = totals.traces[:, :, WARM_UP_POINTS : WARM_UP_POINTS + batches * POINTS_A_BATCH]
    if length < POINTS_A_BATCH:  # Then some points were never written.
        counted = counted[:, :, np.arange(batches * length) * POINTS_A_BATCH // length]
    traces = mixing(counted)
    precision = (
        joint_precision(errors[errors > 0], settings.risk) if batches >= FEWEST_POINTS else 1.0
    )
    gap = np.ptp(by_chain, axis=0).max()
    agree = gap < STUCK_GAP and traces.r_hat.max() < MOST_R_HAT
    enough = batches * length >= FEWEST_STEPS
    found.settled[row] = precision <= settings.tolerance and agree and enough
    found.probability[row], found.error[row] = np.minimum(chances, 1.0), errors
    found.precision[row], found.gap[row], found.steps[row] = precision, gap, batches * length
    found.at_fan_in[row] = totals.full.mean() / (batches * length)
    found.mixing[row] = traces.r_hat, traces.ess
    points = np.linspace(0, counted.shape[2] - 1, COUNTED_POINTS).round().astype(np.int64)
    found.traces[row] = np.dstack([totals.traces[:, :, :WARM_UP_POINTS], counted[:, :, points]])
    interest = chances + 20 * np.nan_to_num(errors)
    found.watched[row] = np.argsort(-interest, kind="stable")[: found.watched.shape[1]]
    found.chain_probabilities[row] = by_chain[:, found.watched[row]].T
