"""The verdict on a set of chains, and when it is taken."""

import math
from collections.abc import Sequence

import numpy as np

from mixbn.arrays import Floats
from mixbn.diagnostics.convergence import (
    MOST_BATCHES,
    MOST_R_HAT,
    RISK,
    STUCK_GAP,
    Verdict,
    joint_precision,
)
from mixbn.diagnostics.mixing import FEWEST_POINTS, mixing
from mixbn.run.accumulator import Accumulator, stride
from mixbn.run.chain import Chain
from mixbn.samplers.base import AnySampler
from mixbn.settings import DEFAULT_TOLERANCE

_STUCK_R_HAT = 2.0
_EDGES_AT_ONCE = 8192


def next_check(draws: int, fewest: int) -> int:
    """When to diagnose next: at fixed counts, so that a seed always stops at the same draw."""
    due = max(draws + 1, fewest)
    spacing = 2 * stride(due, MOST_BATCHES)
    return -(-due // spacing) * spacing


def diagnose(sampler: AnySampler, chains: Sequence[Chain], risk_share: float) -> Verdict | None:
    """The verdict on the counted draws, if there are any."""
    accumulators = [chain.accumulator for chain in chains]
    draws, tolerance = accumulators[0].draws, sampler.settings.verdict_tolerance
    if not draws:
        return None
    fewest = sampler.draws_to_trust(chains[0].state)
    errors, edge_r_hats = _edge_mixing(accumulators)
    names, points = sampler.posterior.trace_names, len(accumulators[0].trace)
    traces = mixing(
        np.stack([accumulator.trace.reshape(points, -1).T for accumulator in accumulators], axis=1)
    )
    gap = float(
        np.ptp([accumulator.cpdag_counts for accumulator in accumulators], axis=0).max() / draws
    )
    risk = RISK * risk_share
    precision = 1.0 if np.isnan(errors).any() else joint_precision(errors[errors > 0], risk)
    arrows = np.mean([accumulator.dag_counts for accumulator in accumulators], axis=0) / draws
    states = [chain.state for chain in chains]
    doubt = sampler.doubts_the_modes(states, arrows, accumulators[0].unpacked_graphs(every=4))
    settled = not doubt and gap < STUCK_GAP and traces.r_hat.max() < MOST_R_HAT
    frozen = (edge_r_hats > _STUCK_R_HAT) & (errors > DEFAULT_TOLERANCE / 2)
    converged = bool(precision <= tolerance and settled and draws >= fewest)
    return Verdict(
        converged=converged,
        tolerance=tolerance,
        precision=precision,
        needed_draws=max(
            draws * (precision / tolerance) ** 2, fewest, 0 if converged else 1.1 * draws
        ),
        errors=errors,
        gap=gap,
        modes_in_doubt=doubt,
        stuck=doubt or bool(frozen.any()),
        r_hat=dict(zip(names, traces.r_hat.reshape(-1, len(names)).max(0).tolist(), strict=True)),
        ess=dict(zip(names, traces.ess.reshape(-1, len(names)).min(0).tolist(), strict=True)),
    )


def _edge_mixing(accumulators: Sequence[Accumulator]) -> Floats:
    """[2, child, parent]: each score's error, and the R-hat of its batch means."""
    shape, length = accumulators[0].cpdag_counts.shape, accumulators[0].batch_length
    batches = [accumulator.full_batches() for accumulator in accumulators]
    if len(batches[0]) < FEWEST_POINTS:
        return np.full((2, *shape), np.nan)
    found = np.empty((2, math.prod(shape)))
    for start in range(0, math.prod(shape), _EDGES_AT_ONCE):
        edges = slice(start, start + _EDGES_AT_ONCE)
        counts = np.array([[batch.ravel()[edges] for batch in chain] for chain in batches])
        error, r_hat, _ = mixing(counts.transpose(2, 0, 1))
        found[:, edges] = error / length, r_hat
    return found.reshape(2, *shape)
