"""Three samplers on one posterior, each with one chain and the same processor time."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from mixbn.arrays import Floats, Ints
from mixbn.diary.diary import read
from mixbn.simulation.simulate import simulate
from mixbn.teaching.bench import Arrows, Bench, running_means

_RUNNERS: dict[str, tuple[dict[str, Any], int]] = {
    "structure": ({"burn_in": 0, "thinning": 100}, 150),
    "order": ({"burn_in": 0, "thinning": 10}, 150),
    "auto": ({}, 300),
}
"""Each one's settings, and the draws between two looks at the clock: a few milliseconds' worth."""


class Race(NamedTuple):
    arrows: Arrows
    steps: dict[str, Ints]
    """By sampler, the steps made by each of the times."""
    estimates: dict[str, Floats]
    """[time, arrow], less a burn-in of a fifth. NaN until there are draws."""


def race(seed: int, times: Sequence[float], clock: Callable[[], float] = time.thread_time) -> Race:
    """The clock runs for tables and warm-up too. Other threads and compiling do not count."""
    table = simulate(network="raf", mode="static", rows=500, seed=seed).table
    bench = Bench(read(table, items=list(table)), seed, mode="static")
    runs = {name: _run(bench, name, times, clock) for name in _RUNNERS}
    steps, estimates = ({name: run[part] for name, run in runs.items()} for part in (0, 1))
    return Race(bench.arrows(), steps, estimates)


def _run(
    bench: Bench, name: str, times: Sequence[float], clock: Callable[[], float]
) -> tuple[Any, Any]:
    settings, stretch = _RUNNERS[name]
    # A false start, in which any compiling is done.
    [chain] = bench.steppers(bench.sampler(name, **settings), 1)
    chain.draw(1)

    started = clock()
    [chain] = bench.steppers(sampler := bench.sampler(name, **settings), 1)
    graphs = [chain.draw(sampler.warm_up_draws).graphs]
    marks = [(clock() - started, chain.made)]
    while marks[-1][0] < max(times):
        graphs.append(chain.draw(stretch).graphs)
        marks.append((clock() - started, chain.made))
    seconds, draws = np.array(marks).T
    ends = np.interp(times, seconds, draws, left=0).astype(np.int64)
    firsts = np.maximum(ends // 5, sampler.warm_up_draws)
    drawn = bench.by_arrow(np.concatenate(graphs))
    return ends * sampler.thinning, running_means(drawn, firsts, ends)
