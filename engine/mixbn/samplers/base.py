"""What every sampler offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from mixbn._numba.cancellation import check_cancelled
from mixbn.arrays import Bools, Floats
from mixbn.errors import InputError
from mixbn.model.coupled_posterior import CoupledPosterior
from mixbn.model.posterior import Draws, GraphPosterior
from mixbn.model.validation import check_layout
from mixbn.settings import Settings

State = dict[str, NDArray[Any]]
"""All that a chain needs to go on, apart from its generator. It is saved as it is."""

STARTING_PARENTS = 3.0
_Posterior = TypeVar("_Posterior", bound=GraphPosterior | CoupledPosterior)


class Restart(NamedTuple):
    states: list[State]
    warm_up_draws: int


class Sampler(ABC, Generic[_Posterior]):
    """Shared by the chains of a run, so `init` and `advance` must leave it unchanged.

    Making one is quick, and raises InputError if it cannot do the job. Slow set-up goes in
    `prepare`.
    """

    default_burn_in: int
    default_thinning: int
    notes: tuple[str, ...] = ()
    """What a reader must know about this sampler's results."""
    fewest_draws = 256
    """The first verdict comes after so many draws."""

    def __init__(self, posterior: _Posterior, settings: Settings) -> None:
        self.posterior: _Posterior = posterior
        self.prior, self.shape, self.one_way = posterior.prior, posterior.shape, posterior.one_way()
        self.settings = settings
        self.method: str = settings.sampler
        """Its name in the registry."""
        self.thinning = settings.thinning or self.default_thinning
        burn_in = settings.burn_in
        if burn_in is None:
            burn_in = self.default_burn_in
            if settings.iterations:
                burn_in = min(burn_in, settings.iterations // 5)
        self.warm_up_draws = -(-burn_in // self.thinning)
        self.most_draws: int | None = None
        """In each chain, warm-up included."""
        if settings.iterations:
            self.most_draws = settings.iterations // self.thinning
            if self.most_draws <= self.warm_up_draws:
                raise InputError(
                    f"{settings.iterations:,} iterations leave no draw after a warm-up of "
                    f"{burn_in:,} with thinning {self.thinning:,}.",
                    option="iterations",
                )
        self.exact_arrows: Floats | None = None
        """Each arrow's exact probability, if `prepare` works that out."""

    def prepare(self) -> None:
        """Build any tables, in pieces with `check_cancelled` between them."""

    def starting_graph(self, rng: np.random.Generator) -> Bools:
        parents = STARTING_PARENTS if self.settings.start == "random" else 0.0
        return self.posterior.random_graph(rng, parents)

    def init(self, rng: np.random.Generator) -> State:
        return {"graph": self.starting_graph(rng)}

    @abstractmethod
    def advance(self, state: State, rng: np.random.Generator, first: int, draws: Draws) -> None:
        """Update `state` and fill in the next draws, `thinning` steps apart.

        `first` counts the draws since the latest warm-up began. How the draws are split between
        calls must not change them.
        """

    def check_state(self, state: State) -> None:
        """Raise ValueError unless a chain could be in this state, which comes from a file."""
        check_layout(state, {"graph": (np.bool_, self.shape)})
        self.posterior.check_draws(state["graph"])

    def maker_of(self, state: State) -> "Sampler[Any]":
        """The sampler that left a saved chain in this state."""
        return self

    def draws_to_trust(self, state: State) -> int:
        """The fewest draws on which a chain in this state can be judged to have converged."""
        return self.fewest_draws

    def doubts_the_modes(self, states: Sequence[State], arrows: Floats, sample: Bools) -> bool:
        """Whether it has reason to think that these draws miss a mode, or weigh one wrongly."""
        return False

    def restart(
        self, states: Sequence[State], draws: int, precision: float, stuck: bool
    ) -> Restart | None:
        """A better way to go on, if there is one, for chains that have not converged."""
        return None


AnySampler = Sampler[Any]


@dataclass
class Stepper:
    """Takes one chain's draws from a sampler, and changes its state in place."""

    sampler: AnySampler
    rng: np.random.Generator
    state: State = field(default_factory=dict)
    """If empty, the sampler starts afresh."""
    made: int = 0

    def __post_init__(self) -> None:
        self.state = self.state or self.sampler.init(self.rng)

    def draw(self, count: int) -> Draws:
        draws: Draws = self.sampler.posterior.empty_draws(count)
        self.sampler.advance(self.state, self.rng, self.made, draws)
        check_cancelled()
        self.made += count
        return draws

    def draw_after_warm_up(self, count: int) -> Bools:
        return self.draw(max(self.sampler.warm_up_draws - self.made, 0) + count).graphs[-count:]
