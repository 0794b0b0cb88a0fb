"""Compiles the kernels, or loads them from the cache, by running them on a toy problem."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mixbn.diary.diary import read
from mixbn.model.coupling import couple
from mixbn.model.evidence import prior_links
from mixbn.model.settings import Settings
from mixbn.run.chain import new_chains
from mixbn.run.convergence import judge
from mixbn.run.problem import Problem
from mixbn.samplers.nodewise import BATCHES, NodewiseChain
from mixbn.samplers.registry import make_sampler

_ready: set[tuple[str, bool]] = set()


def is_compiled(sampler: str = "auto", *, coupled: bool = False) -> bool:
    return (sampler, coupled) in _ready


def compile_kernels(sampler: str = "auto", *, coupled: bool = False) -> None:
    """Get a sampler ready now. A run does this by itself if need be.

    Threads may do so at once. numba compiles each kernel only once, and a lock here would keep a
    quick sampler waiting for all the kernels of a slow one.
    """
    if is_compiled(sampler, coupled=coupled):
        return
    noise = np.random.default_rng(0).normal(size=(20, 3))
    data = read(pd.DataFrame(noise, columns=["a", "b", "c"]), items=["a", "b", "c"])
    problem = Problem.pose(data, Settings(sampler=sampler, burn_in=0, thinning=1, seed=0))
    if coupled:
        twins = couple(problem.target, [problem.target] * 2)
        problem = replace(problem, sampler=make_sampler(twins, problem.settings))
    problem.sampler.prepare()
    chains = [chain.advanced(problem.sampler, 8) for chain in new_chains(problem)]
    problem.sampler.node_log_posteriors(chains[0].record.unpacked_graphs())
    judge(problem, chains)
    prior_links(problem.target)
    lagged = problem.target.allowed & (np.arange(6) >= 3)
    NodewiseChain(problem.target._replace(allowed=lagged), 0, 1).scan(np.arange(3), BATCHES)
    _ready.add((sampler, coupled))
