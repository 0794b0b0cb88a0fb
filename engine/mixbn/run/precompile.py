"""Compiles the kernels, or loads them from the cache, by running them on a toy problem."""

import numpy as np
import pandas as pd

from mixbn.diary.diary import read
from mixbn.model.building import build_posterior
from mixbn.model.coupled_posterior import couple
from mixbn.model.evidence import prior_links
from mixbn.preprocess.observations import prepare
from mixbn.run.chain import new_chains
from mixbn.run.diagnosis import diagnose
from mixbn.samplers.factory import make_sampler
from mixbn.samplers.nodewise.gibbs import BATCHES, NodewiseChain
from mixbn.settings import Settings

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
    _ready.add((sampler, coupled))
