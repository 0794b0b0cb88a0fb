"""One chain at one moment, and the step to the next."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mixbn.run.accumulator import Record
from mixbn.samplers.base import Sampler, State


@dataclass(frozen=True, eq=False)
class Chain:
    """Advancing makes a new chain, so a step that fails leaves this one whole."""

    state: State
    """Empty until the first draw."""
    generator: dict[str, Any]
    discarded: tuple[Record, ...]
    """The warm-up, after any earlier warm-ups and the draws that followed them."""
    warm_up_left: int
    record: Record

    @property
    def latest(self) -> Record:
        """The counted draws or, until there are any, the last of the others."""
        made = (record for record in (self.record, *self.discarded[::-1]) if record.draws)
        return next(made, self.record)

    @property
    def total_draws(self) -> int:
        return sum(record.draws for record in (*self.discarded, self.record))

    def advanced(self, sampler: Sampler, draws: int) -> "Chain":
        """The chain so many draws later. They must not straddle the end of the warm-up."""
        *earlier, warm_up = self.discarded
        rng = np.random.Generator(np.random.PCG64(0))
        rng.bit_generator.state = self.generator
        state = {name: array.copy() for name, array in self.state.items()} or sampler.init(rng)
        graphs = np.empty((draws, *sampler.shape), np.bool_)
        strengths = sampler.advance(state, rng, warm_up.draws + self.record.draws, graphs)
        strengths = np.zeros((draws, 0)) if strengths is None else strengths
        moved = replace(self, state=state, generator=dict(rng.bit_generator.state))
        if not self.warm_up_left:
            return replace(moved, record=self.record.extended(sampler, graphs, strengths))
        # Batches serve only the verdict, and are most of a record's memory.
        warm_up, left = warm_up.extended(sampler, graphs, strengths), self.warm_up_left - draws
        discarded = (*earlier, warm_up if left else replace(warm_up, batches=()))
        return replace(moved, discarded=discarded, warm_up_left=left)

    def of_layer(self, layer: int) -> "Chain":
        """One group's part of a coupled chain. It can be read, but not advanced."""
        discarded = tuple(record.of_layer(layer) for record in self.discarded)
        return replace(self, discarded=discarded, record=self.record.of_layer(layer))

    def restarted(self, sampler: Sampler, state: State, warm_up: int) -> "Chain":
        """The chain at the start of a new warm-up, with all its draws discarded."""
        empty = Record.empty(sampler)
        finished = (replace(record, batches=()) for record in (*self.discarded, self.record))
        return Chain(state, self.generator, (*finished, empty), warm_up, empty)


def new_chains(sampler: Sampler) -> tuple[Chain, ...]:
    empty, warm_up = Record.empty(sampler), sampler.warm_up_draws
    seeds = np.random.SeedSequence(sampler.settings.seed).spawn(sampler.settings.chains)
    return tuple(
        Chain({}, dict(np.random.PCG64(seed).state), (empty,), warm_up, empty) for seed in seeds
    )
