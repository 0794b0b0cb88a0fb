"""Compiles the kernels, or loads them from the cache, by running them on a toy problem."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from mixbn.diary.diary import read
from mixbn.model.building import build_posterior
from mixbn.model.coupled_posterior import CoupledPosterior, couple
from mixbn.model.evidence import prior_links
from mixbn.preprocess.observations import prepare
from mixbn.run.chain import new_chains
from mixbn.run.diagnosis import diagnose
from mixbn.samplers.base import AnySampler
from mixbn.samplers.factory import make_sampler
from mixbn.samplers.nodewise.block import Block
from mixbn.samplers.nodewise.gibbs import BATCHES, NodewiseChain
from mixbn.samplers.nodewise.priors import inclusion_chances
from mixbn.samplers.nodewise.regression import make_design
from mixbn.samplers.nodewise.sampling import Attempt, ChainSettings, solve
from mixbn.settings import Settings

ToyRun = tuple[Callable[..., None], tuple[object, ...]]
"""A function that calls some kernels, and its arguments."""
_done: set[ToyRun] = set()


def are_done(toy_runs: set[ToyRun]) -> bool:
    return toy_runs <= _done


def do_once(toy_runs: set[ToyRun]) -> None:
    """Threads may do so at once. numba compiles each kernel only once, and a lock here would keep
    a quick sampler waiting for all the kernels of a slow one."""
    for function, arguments in toy_runs - _done:
        function(*arguments)
        _done.add((function, arguments))


def is_compiled(sampler: str = "auto", *, coupled: bool = False) -> bool:
    return are_done({(_run_chains, (sampler, coupled))})


def compile_kernels(sampler: str = "auto", *, coupled: bool = False) -> None:
    """Get a sampler ready now. A run does this by itself if need be."""
    do_once({(_run_chains, (sampler, coupled))})


def for_chains(sampler: AnySampler) -> ToyRun:
    return _run_chains, (sampler.method, isinstance(sampler.posterior, CoupledPosterior))


def for_targets(exact: bool) -> ToyRun:
    return _solve_a_target, (exact,)


def _solve_a_target(exact: bool) -> None:
    noise = np.random.default_rng(0).normal(size=(10, 3))
    design, responses = make_design(noise, noise[:, :1], 10, 2, Settings())
    odds, sizes = np.zeros((2, 1, 3))
    block = Block(np.arange(1), *responses, odds, odds.astype(np.bool_), sizes)
    attempts = [] if exact else [Attempt(4, 16, 16, False)]
    # On this thread: on the pool it would hold a core from other runs, and keep Ctrl-C waiting.
    list(solve(block, attempts, design, ChainSettings(0, 2, np.ones(2), True, 0.05, 0.01)))
    inclusion_chances(odds[0], sizes[0])


def _run_chains(sampler: str, coupled: bool) -> None:
    noise = np.random.default_rng(0).normal(size=(20, 3))
    data = read(pd.DataFrame(noise, columns=["a", "b", "c"]), items=["a", "b", "c"])
    settings = Settings(sampler=sampler, burn_in=0, thinning=1, seed=0)
    posterior = build_posterior(prepare(data, settings, lagged=True), settings, data.roles)
    toy = make_sampler(couple(posterior, [posterior] * 2) if coupled else posterior, settings)
    toy.prepare()
    chains = [chain.advanced(toy, 8) for chain in new_chains(toy)]
    toy.posterior.node_log_posteriors(chains[0].accumulator.unpacked_graphs())
    diagnose(toy, chains, 1.0)
    prior_links(posterior.prior)
    lagged = posterior.prior.allowed & (np.arange(6) >= 3)
    NodewiseChain(posterior.with_prior(allowed=lagged), 0, 1).scan(np.arange(3), BATCHES)
