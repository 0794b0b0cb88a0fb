"""A chain's tempering ladder: a graph for each temperature, coldest first."""

import statistics
from collections.abc import Sequence

import numpy as np

from mixbn.arrays import Bools, Floats
from mixbn.graph.edge_index import either_way
from mixbn.model.validation import Layout
from mixbn.samplers.base import State
from mixbn.samplers.tempering.reference import adapted_reference
from mixbn.samplers.tempering.swap_statistics import SwapStatistics

_RATIO_A_LEVEL = 0.38
_BARRIER_ROWS = 350
"""More rows raise the barriers between modes, so large data start with a hotter ladder."""
_FIRST_REPLICAS, _MOST_REPLICAS = 6, 32
_UNCERTAIN = 0.49
_LEAST_TURNOVER = 20
_REJECTION = 0.62
"""Aimed at between any two neighbours."""


def first_hottest(rows: float) -> float:
    return float(min((_BARRIER_ROWS / rows) ** 0.5, _RATIO_A_LEVEL))


def new_ladder(graphs: Bools, level: int, hottest: float, reference: Floats) -> State:
    """A ladder that starts with all these graphs, so that each mode among them gets its chance."""
    replicas = max(len(graphs), _FIRST_REPLICAS)
    return {
        "level": np.array(level),
        "graphs": graphs[np.arange(replicas) % len(graphs)],
        "inverse_temperatures": np.geomspace(1, hottest * _RATIO_A_LEVEL ** (level - 1), replicas),
        "rejections": np.zeros((replicas - 1, 2)),
        "turnover": np.zeros((2, *graphs.shape[1:]), np.int64),
        **unadapted(reference),
    }


def unadapted(reference: Floats) -> State:
    """The part of a ladder that learns its reference."""
    return {
        "reference": reference,
        "useful": np.zeros(reference.shape, np.int64),
        "counted": np.array(0),
    }


def layout(replicas: int, shape: tuple[int, ...]) -> Layout:
    """Of a ladder's arrays, beside its level and its graphs of this shape."""
    return {
        "inverse_temperatures": (np.float64, (replicas,)),
        "rejections": (np.float64, (replicas - 1, 2)),
        "turnover": (np.int64, (2, *shape)),
        "reference": (np.float64, shape),
        "useful": (np.int64, shape),
        "counted": (np.int64, ()),
    }


def swap_statistics(ladder: State) -> SwapStatistics:
    """They share the ladder's memory."""
    graphs = ladder["graphs"]
    columns = graphs.shape[-1]
    holders = graphs.sum(axis=0, dtype=np.int64).reshape(-1, columns)
    turnover, useful = ladder["turnover"], ladder["useful"].reshape(holders.shape)
    both = np.array([holders, holders])
    return SwapStatistics(ladder["rejections"], turnover.reshape(both.shape), useful, both)


def adapt_reference(ladder: State) -> None:
    usefulness = ladder["useful"] / ladder["counted"]
    ladder["reference"] = adapted_reference(ladder["reference"], usefulness)


def respace(ladder: State) -> None:
    """Choose the replicas and their temperatures, so that neighbours reject equally often."""
    rejected, offered = ladder["rejections"].T
    climbed = np.cumsum([0, *map(_distance, rejected / offered)])
    fewest = 2 + 2 * ladder["level"]
    replicas = int(np.clip(1 + round(climbed[-1] / _distance(_REJECTION)), fewest, _MOST_REPLICAS))
    places = np.linspace(0, climbed[-1], replicas)
    nearest = np.abs(places[:, None] - climbed).argmin(axis=1)
    ladder["graphs"] = ladder["graphs"][nearest]
    ladder["inverse_temperatures"] = np.exp(
        np.interp(places, climbed, np.log(ladder["inverse_temperatures"]))
    )
    ladder["rejections"] = np.zeros((replicas - 1, 2))
    for name in ("turnover", "useful", "counted"):
        ladder[name][...] = 0


def is_frozen(ladders: Sequence[State], arrows: Floats) -> bool:
    """Whether some edge seems to come and go only because the replicas pass it around.

    Then no replica is hot enough to cross between the modes, and their weights would only reflect
    how many of each the ladders began with.
    """
    uncertain = np.abs(np.array([arrows, either_way(arrows)]) - 0.5) < _UNCERTAIN
    turnover = np.mean([ladder["turnover"] for ladder in ladders], axis=0)
    return bool((turnover[uncertain] < _LEAST_TURNOVER).any())


def _distance(rejection: float) -> float:
    """Unlike rejection rates, these add up along the ladder, if scores are about normal."""
    return statistics.NormalDist().inv_cdf((1 + min(max(rejection, 0.01), 0.99)) / 2)
