"""A block of targets: what a job is given, and what it gives back."""

import copy
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mixbn.arrays import Bools, Floats, Ints

Singles = NDArray[np.float32]
WARM_UP_POINTS, COUNTED_POINTS = 16, 48
WATCHED_EDGES = 4


class Block(NamedTuple):
    """Each field has a row for each target."""

    targets: Ints
    cross: Floats
    own: Floats
    unit: Floats
    log_odds: Floats
    """-inf where the parent is forbidden or required."""
    required: Bools
    size_prior: Floats
    """[target, size]: the log prior of one set, beside its members' odds."""

    def take(self, rows: Any) -> Self:
        return type(self)._make(field[rows] for field in self)


class Estimates(NamedTuple):
    """Each field has a row for each target. Those of the chains are empty if it was exact."""

    probability: Floats
    """[target, candidate]"""
    error: Singles
    weight: Singles
    weight_spread: Singles
    """The posterior standard deviation of the coefficient, given the arrow."""
    at_fan_in: Floats
    """The probability of having as many parents as the fan-in allows."""
    settled: Bools
    precision: Floats
    warm_up: Ints
    steps: Ints
    """Counted steps of each chain."""
    gap: Floats
    mixing: Floats
    """[target, R-hat | ESS, quantity of TRACES]"""
    traces: Singles
    """[target, quantity of TRACES, chain, point]"""
    watched: Ints
    """[target, edge]: the candidates whose probabilities are kept chain by chain."""
    chain_probabilities: Singles
    """[target, edge, chain]"""

    @classmethod
    def empty(cls, shape: tuple[int, ...], chains: int) -> Self:
        targets, candidates = shape
        watched = min(WATCHED_EDGES, candidates) if chains else 0
        return cls(
            probability=np.zeros((targets, candidates)),
            error=np.zeros((targets, candidates), np.float32),
            weight=np.zeros((targets, candidates), np.float32),
            weight_spread=np.zeros((targets, candidates), np.float32),
            at_fan_in=np.zeros(targets),
            settled=np.ones(targets, np.bool_),
            precision=np.zeros(targets),
            warm_up=np.zeros(targets, np.int64),
            steps=np.zeros(targets, np.int64),
            gap=np.zeros(targets),
            mixing=np.full((targets, 2, 2), np.nan),
            traces=np.zeros((targets, 2, chains, WARM_UP_POINTS + COUNTED_POINTS), np.float32),
            watched=np.zeros((targets, watched), np.int64),
            chain_probabilities=np.zeros((targets, watched, chains), np.float32),
        )

    @property
    def converged(self) -> bool:
        return bool(self.settled.all())

    def updated(self, rows: Ints, newer: "Estimates") -> Self:
        merged = copy.deepcopy(self)
        for name in self._fields:
            getattr(merged, name)[rows] = getattr(newer, name)
        return merged

    def set_weights(self, rows: Any, moments: Floats, unit: Any) -> None:
        """From [..., mass | first | second, candidate]. NaN where there is no mass."""
        mass, first, second = np.moveaxis(moments, -2, 0)
        mass = np.where(mass > 0, mass, np.nan)
        mean = first / mass
        self.weight[rows] = mean * unit
        self.weight_spread[rows] = np.sqrt(np.maximum(second / mass - mean**2, 0)) * unit
