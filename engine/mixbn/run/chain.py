"""One chain at one moment, and the step to the next."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mixbn.run.problem import Problem
from mixbn.run.record import Record
from mixbn.samplers.base import Sampler, State


@dataclass(frozen=True, eq=False)
class Chain:
    """Advancing makes a new chain, so a step that fails leaves this one whole."""

    state: State
    """Empty until the first draw."""
    generator: dict[str, Any]
    warm_up: Record
    record: Record

    @property
    def latest(self) -> Record:
        """The counted draws or, until there are any, the warm-up."""
        return self.record if self.record.draws else self.warm_up

    def advanced(self, sampler: Sampler, draws: int) -> "Chain":
        """The chain so many draws later. They must not straddle the end of the warm-up."""
        target = sampler.target
        rng = np.random.Generator(np.random.PCG64(0))
        rng.bit_generator.state = self.generator
        state = {name: array.copy() for name, array in self.state.items()} or sampler.init(rng)
        graphs = np.empty((draws, *target.allowed.shape), np.bool_)
        sampler.advance(state, rng, self.warm_up.draws + self.record.draws, graphs)
        generator = dict(rng.bit_generator.state)
        if self.warm_up.draws < sampler.warm_up_draws:
            return Chain(state, generator, self.warm_up.extended(target, graphs), self.record)
        return Chain(state, generator, self.warm_up, self.record.extended(target, graphs))


def new_chains(problem: Problem) -> tuple[Chain, ...]:
    empty = Record.empty(problem.target)
    seeds = np.random.SeedSequence(problem.settings.seed).spawn(problem.settings.chains)
    return tuple(Chain({}, dict(np.random.PCG64(each).state), empty, empty) for each in seeds)
