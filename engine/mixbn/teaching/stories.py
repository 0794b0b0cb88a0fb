"""The small networks that the lessons simulate from. They are invented for illustration."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd

from mixbn.arrays import Floats, Ints
from mixbn.diary.diary import Diary, read
from mixbn.simulation.true_networks import TrueNetwork

_RUN_IN_ROWS = 50
FOUR_FEELINGS = TrueNetwork.of_edges(
    ["Stressed", "Worried", "Tired", "Sad"],
    [("Stressed", "Worried", 0, 0.9), ("Worried", "Sad", 0, 0.7), ("Tired", "Sad", 0, 0.7)],
)
PATIENT = TrueNetwork.of_edges(
    ["Stressed", "Worried", "Sad", "Lonely", "Unfocused", "Tired"],
    [
        ("Stressed", "Worried", 0, 0.6),
        ("Worried", "Sad", 0, 0.5),
        ("Tired", "Unfocused", 0, 0.6),
        ("Stressed", "Tired", 1, 0.45),
        ("Sad", "Lonely", 1, 0.4),
    ],
    self_loops=0.5,
)


def series(network: TrueNetwork, rows: int, seed: int) -> Floats:
    """A longer series with the same seed begins with the shorter one."""
    noise = np.random.default_rng(seed).standard_normal((_RUN_IN_ROWS + rows, len(network.items)))
    transition, shocks = network.transition(), noise @ network.total_effects()
    moments = itertools.accumulate(shocks, lambda x, new: x @ transition + new)
    return np.array(list(moments))[_RUN_IN_ROWS:]


def _as_diary(values: Floats, items: Sequence[str], **clock: Ints) -> Diary:
    return read(pd.DataFrame(values, columns=list(items)).assign(**clock), items=list(items))


def simulated(network: TrueNetwork, rows: int, seed: int, **clock: Ints) -> Diary:
    return _as_diary(series(network, rows, seed), network.items, **clock)


def two_triangles(rows: int, seed: int) -> Diary:
    """Two unrelated threes, adjusted until the correlations within each are exactly equal."""
    noise = np.random.default_rng(seed).standard_normal((rows, 6))
    uncorrelated = np.linalg.qr(noise - noise.mean(axis=0))[0]
    correlations = np.kron(np.eye(2), 0.75 + 0.25 * np.eye(3))
    values = uncorrelated @ np.linalg.cholesky(correlations).T
    return _as_diary(values, ["Sad", "Low", "Flat", "Tense", "Edgy", "Wary"])
