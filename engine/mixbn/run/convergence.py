"""The verdict: is every edge score within the tolerance of its true value?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mixbn.compiling import Floats, kernel
from mixbn.model.settings import DEFAULT_TOLERANCE
from mixbn.run.chain import Chain
from mixbn.run.diagnostics import FEWEST_POINTS, mixing
from mixbn.run.record import MOST_BATCHES, Record, stride
from mixbn.samplers.base import Sampler

MOST_R_HAT = 1.05
STUCK_GAP = 0.5
"""Chains this far apart on an edge are stuck, however many other chains agree."""
_STUCK_R_HAT = 2.0
RISK = 0.01
"""The promise is 0.05. The rest is for errors that are underestimated, and for looking often."""
_EDGES_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class Verdict:
    converged: bool
    tolerance: float
    precision: float
    """Every score is this close to its true value, in at least 19 runs of 20."""
    needed_draws: float
    """An estimate of the counted draws that will bring the precision within the tolerance."""
    errors: Floats
    """[child, parent]: the Monte Carlo standard error of each score."""
    gap: float
    """The largest difference between two chains in any score."""
    modes_in_doubt: bool
    """The sampler knows of good networks that the chains do not travel to and from."""
    stuck: bool
    """The chains differ in a way that does not fade as they run."""
    r_hat: dict[str, float]
    """By trace. For coupled groups, the worst of any group."""
    ess: dict[str, float]


def next_check(draws: int, fewest: int) -> int:
    """When to diagnose next: at fixed counts, so that a seed always stops at the same draw."""
    due = max(draws + 1, fewest)
    spacing = 2 * stride(due, MOST_BATCHES)
    return -(-due // spacing) * spacing


def diagnose(sampler: Sampler, chains: Sequence[Chain], risk_share: float) -> Verdict | None:
    """The verdict on the counted draws, if there are any."""
    records = [chain.record for chain in chains]
    draws, tolerance = records[0].draws, sampler.settings.verdict_tolerance
    if not draws:
        return None
    fewest = sampler.draws_to_trust(chains[0].state)
    errors, edge_r_hats = _edge_mixing(records)
    names, points = sampler.trace_names, len(records[0].trace)
    traces = mixing(np.stack([record.trace.reshape(points, -1).T for record in records], axis=1))
    gap = float(np.ptp([record.scores for record in records], axis=0).max() / draws)
    risk = RISK * risk_share
    precision = 1.0 if np.isnan(errors).any() else joint_precision(errors[errors > 0], risk)
    arrows = np.mean([record.arrows for record in records], axis=0) / draws
    states = [chain.state for chain in chains]
    doubt = sampler.doubts_the_modes(states, arrows, records[0].unpacked_graphs(every=4))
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


def _edge_mixing(records: Sequence[Record]) -> Floats:
    """[2, child, parent]: each score's error, and the R-hat of its batch means."""
    shape, length = records[0].scores.shape, records[0].batch_length
    batches = [record.full_batches() for record in records]
    if len(batches[0]) < FEWEST_POINTS:
        return np.full((2, *shape), np.nan)
    found = np.empty((2, math.prod(shape)))
    for start in range(0, math.prod(shape), _EDGES_AT_ONCE):
        edges = slice(start, start + _EDGES_AT_ONCE)
        counts = np.array([[batch.ravel()[edges] for batch in chain] for chain in batches])
        error, r_hat, _ = mixing(counts.transpose(2, 0, 1))
        found[:, edges] = error / length, r_hat
    return found.reshape(2, *shape)


@kernel
def joint_precision(errors: Floats, risk: float) -> float:
    """The distance that any of these normal errors exceeds with at most this total probability."""
    low, high = 0.0, 1.0
    for _ in range(16):
        middle = (low + high) / 2
        exceeding = 0.0
        for error in errors:
            if middle < 7 * error:
                exceeding += math.erfc(middle / (error * math.sqrt(2)))
        low, high = (middle, high) if exceeding > risk else (low, middle)
    return high
