"""A chain's tempering ladder: a graph for each heat, coldest first."""

import statistics
from collections.abc import Sequence

import numpy as np

from mixbn.arrays import Bools, Floats
from mixbn.graph.edge_index import either_way
from mixbn.samplers.base import State
from mixbn.samplers.tempering.reference import learnt_reference
from mixbn.samplers.tempering.swap_statistics import Tallies
from mixbn.samplers.validation import Layout

_HEAT_A_LEVEL = 0.38
_BARRIER_ROWS = 350
"""More rows raise the barriers between modes, so large data start with a hotter ladder."""
_FIRST_RUNGS, _MOST_RUNGS = 6, 32
_UNCERTAIN = 0.49
_LEAST_TURNOVER = 20
_REJECTION = 0.62
"""Aimed at between any two neighbours."""


def first_hottest(rows: float) -> float:
    return float(min((_BARRIER_ROWS / rows) ** 0.5, _HEAT_A_LEVEL))


def new_ladder(graphs: Bools, level: int, hottest: float, reference: Floats) -> State:
    """A ladder that starts with all these graphs, so that each mode among them gets its chance."""
    rungs = max(len(graphs), _FIRST_RUNGS)
    return {
        "level": np.array(level),
        "graphs": graphs[np.arange(rungs) % len(graphs)],
        "heats": np.geomspace(1, hottest * _HEAT_A_LEVEL ** (level - 1), rungs),
        "rejections": np.zeros((rungs - 1, 2)),
        "turnover": np.zeros((2, *graphs.shape[1:]), np.int64),
        **untaught(reference),
    }


def untaught(reference: Floats) -> State:
    """The part of a ladder that learns its reference."""
    return {
        "reference": reference,
        "useful": np.zeros(reference.shape, np.int64),
        "tallied": np.array(0),
    }


def layout(rungs: int, shape: tuple[int, ...]) -> Layout:
    """Of a ladder's arrays, beside its level and its graphs of this shape."""
    return {
        "heats": (np.float64, (rungs,)),
        "rejections": (np.float64, (rungs - 1, 2)),
        "turnover": (np.int64, (2, *shape)),
        "reference": (np.float64, shape),
        "useful": (np.int64, shape),
        "tallied": (np.int64, ()),
    }


def tallies_of(ladder: State) -> Tallies:
    """They share the ladder's memory."""
    graphs = ladder["graphs"]
    columns = graphs.shape[-1]
    holders = graphs.sum(axis=0, dtype=np.int64).reshape(-1, columns)
    turnover, useful = ladder["turnover"], ladder["useful"].reshape(holders.shape)
    both = np.array([holders, holders])
    return Tallies(ladder["rejections"], turnover.reshape(both.shape), useful, both)


def learn_reference(ladder: State) -> None:
    usefulness = ladder["useful"] / ladder["tallied"]
    ladder["reference"] = learnt_reference(ladder["reference"], usefulness)


def respace(ladder: State) -> None:
    """Choose the number of rungs and their heats, so that neighbours reject equally often."""
    rejected, offered = ladder["rejections"].T
    climbed = np.cumsum([0, *map(_distance, rejected / offered)])
    fewest = 2 + 2 * ladder["level"]
    rungs = int(np.clip(1 + round(climbed[-1] / _distance(_REJECTION)), fewest, _MOST_RUNGS))
    places = np.linspace(0, climbed[-1], rungs)
    nearest = np.abs(places[:, None] - climbed).argmin(axis=1)
    ladder["graphs"] = ladder["graphs"][nearest]
    ladder["heats"] = np.exp(np.interp(places, climbed, np.log(ladder["heats"])))
    ladder["rejections"] = np.zeros((rungs - 1, 2))
    for tally in ("turnover", "useful", "tallied"):
        ladder[tally][...] = 0


def is_frozen(ladders: Sequence[State], arrows: Floats) -> bool:
    """Whether some edge seems to come and go only because the rungs pass it around.

    Then no rung is hot enough to cross between the modes, and their weights would only reflect
    how many of each the ladders began with.
    """
    uncertain = np.abs(np.array([arrows, either_way(arrows)]) - 0.5) < _UNCERTAIN
    turnover = np.mean([ladder["turnover"] for ladder in ladders], axis=0)
    return bool((turnover[uncertain] < _LEAST_TURNOVER).any())


def _distance(rejection: float) -> float:
    """Unlike rejection rates, these add up along the ladder, if scores are about normal."""
    return statistics.NormalDist().inv_cdf((1 + min(max(rejection, 0.01), 0.99)) / 2)
