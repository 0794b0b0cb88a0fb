"""One chain at one moment, and the step to the next."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mixbn.run.accumulator import Accumulator
from mixbn.samplers.base import AnySampler, State, Stepper


@dataclass(frozen=True, eq=False)
class Chain:
    """Advancing makes a new chain, so a step that fails leaves this one whole."""

    state: State
    """Empty until the first draw."""
    generator: dict[str, Any]
    discarded: tuple[Accumulator, ...]
    """The warm-up, after any earlier warm-ups and the draws that followed them."""
    warm_up_left: int
    accumulator: Accumulator

    @property
    def accumulators(self) -> tuple[Accumulator, ...]:
        return *self.discarded, self.accumulator

    @property
    def latest(self) -> Accumulator:
        """The counted draws or, until there are any, the last of the others."""
        made = (own for own in self.accumulators[::-1] if own.draws)
        return next(made, self.accumulator)

    @property
    def total_draws(self) -> int:
        return sum(own.draws for own in self.accumulators)

    def advanced(self, sampler: AnySampler, draws: int) -> "Chain":
        """The chain so many draws later. They must not straddle the end of the warm-up."""
        *earlier, warm_up = self.discarded
        rng = np.random.Generator(np.random.PCG64(0))
        rng.bit_generator.state = self.generator
        state = {name: array.copy() for name, array in self.state.items()}
        stepper = Stepper(sampler, rng, state, warm_up.draws + self.accumulator.draws)
        new = stepper.draw(draws)
        moved = replace(self, state=stepper.state, generator=dict(rng.bit_generator.state))
        if not self.warm_up_left:
            return replace(moved, accumulator=self.accumulator.extended(sampler, new))
        # Batches serve only the verdict, and are most of an accumulator's memory.
        warm_up, left = warm_up.extended(sampler, new), self.warm_up_left - draws
        discarded = (*earlier, warm_up if left else replace(warm_up, batches=()))
        return replace(moved, discarded=discarded, warm_up_left=left)

    def of_layer(self, layer: int) -> "Chain":
        """One group's part of a coupled chain. It can be read, but not advanced."""
        discarded = tuple(own.of_layer(layer) for own in self.discarded)
        return replace(self, discarded=discarded, accumulator=self.accumulator.of_layer(layer))

    def restarted(self, sampler: AnySampler, state: State, warm_up: int) -> "Chain":
        """The chain at the start of a new warm-up, with all its draws discarded."""
        empty = Accumulator.empty(sampler)
        finished = (replace(own, batches=()) for own in self.accumulators)
        return Chain(state, self.generator, (*finished, empty), warm_up, empty)


def new_chains(sampler: AnySampler) -> tuple[Chain, ...]:
    empty, warm_up = Accumulator.empty(sampler), sampler.warm_up_draws
    seeds = np.random.SeedSequence(sampler.settings.seed).spawn(sampler.settings.chains)
    return tuple(
        Chain({}, dict(np.random.PCG64(seed).state), (empty,), warm_up, empty) for seed in seeds
    )
