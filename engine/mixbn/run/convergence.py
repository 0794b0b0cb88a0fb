"""The verdict: is every edge score within the tolerance of its true value?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mixbn.compiling import Floats, kernel
from mixbn.run.chain import Chain
from mixbn.run.diagnostics import FEWEST_POINTS, mixing
from mixbn.run.problem import Problem
from mixbn.run.record import MOST_BATCHES, TRACES, Record, stride

MOST_R_HAT = 1.05
STUCK_GAP = 0.5
"""Chains this far apart on an edge are stuck, however many other chains agree."""
_RISK = 0.01
"""The promise is 0.05. The rest is for errors that are underestimated, and for looking often."""
_EDGES_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class Verdict:
    converged: bool
    tolerance: float
    precision: float
    """Every score is this close to its true value, in at least 19 runs of 20."""
    progress: float
    """The estimated share of the needed draws that have been made."""
    errors: Floats
    """[child, parent]: the Monte Carlo standard error of each score."""
    gap: float
    """The largest difference between two chains in any score."""
    r_hat: dict[str, float]
    ess: dict[str, float]


def next_check(draws: int, fewest: int) -> int:
    """When to judge next: at fixed counts, so that a seed always stops at the same draw."""
    due = max(draws + 1, fewest)
    spacing = 2 * stride(due, MOST_BATCHES)
    return -(-due // spacing) * spacing


def judge(problem: Problem, chains: Sequence[Chain]) -> Verdict | None:
    """The verdict on the counted draws, if there are any."""
    records = [chain.record for chain in chains]
    draws, tolerance, fewest = records[0].draws, problem.tolerance, problem.sampler.fewest_draws
    if not draws:
        return None
    errors = _edge_errors(records)
    traces = mixing(np.stack([record.trace.T for record in records], axis=1))
    gap = float(np.ptp([record.scores for record in records], axis=0).max() / draws)
    precision = 1.0 if np.isnan(errors).any() else _precision(errors[errors > 0], _RISK)
    settled = gap < STUCK_GAP and traces.r_hat.max() < MOST_R_HAT
    converged = bool(precision <= tolerance and settled and draws >= fewest)
    progress = min((tolerance / max(precision, 1e-9)) ** 2, draws / fewest, 0.99)
    return Verdict(
        converged=converged,
        tolerance=tolerance,
        precision=precision,
        progress=1.0 if converged else progress,
        errors=errors,
        gap=gap,
        r_hat=dict(zip(TRACES, traces.r_hat.tolist(), strict=True)),
        ess=dict(zip(TRACES, traces.ess.tolist(), strict=True)),
    )


def _edge_errors(records: Sequence[Record]) -> Floats:
    shape, length = records[0].scores.shape, records[0].batch_length
    batches = [record.full_batches() for record in records]
    if len(batches[0]) < FEWEST_POINTS:
        return np.full(shape, np.nan)
    errors = np.empty(math.prod(shape))
    for start in range(0, len(errors), _EDGES_AT_ONCE):
        edges = slice(start, start + _EDGES_AT_ONCE)
        counts = np.array([[batch.ravel()[edges] for batch in chain] for chain in batches])
        errors[edges] = mixing(counts.transpose(2, 0, 1)).error / length
    return errors.reshape(shape)


@kernel
def _precision(errors: Floats, risk: float) -> float:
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
