"""What every sampler offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixbn.arrays import Bools, Floats
from mixbn.errors import InputError
from mixbn.graph.dag import random_graph
from mixbn.model.bge import family_log_posteriors
from mixbn.model.target import Target
from mixbn.samplers.validation import check_dags, check_layout
from mixbn.settings import Settings

State = dict[str, NDArray[Any]]
"""All that a chain needs to go on, apart from its generator. It is saved as it is."""

STARTING_PARENTS = 3.0


class Restart(NamedTuple):
    states: list[State]
    warm_up_draws: int


class Sampler(ABC):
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
    trace_names: tuple[str, ...] = ("log_posterior", "edges")

    def __init__(self, target: Target, settings: Settings) -> None:
        self.target, self.settings = target, settings
        self.shape: tuple[int, ...] = target.allowed.shape
        """Of one draw. Coupled groups draw a stack of graphs."""
        self.one_way = target.one_way()[None]
        """For each DAG of a draw, the arrows that may not be reversed."""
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

    def prepare(self) -> None:  # noqa: B027 (most samplers have nothing to do)
        """Build any tables, in pieces with `check_cancelled` between them."""

    def starting_graph(self, rng: np.random.Generator) -> Bools:
        parents = STARTING_PARENTS if self.settings.start == "random" else 0.0
        return random_graph(self.target, rng, parents)

    def init(self, rng: np.random.Generator) -> State:
        return {"graph": self.starting_graph(rng)}

    @abstractmethod
    def advance(
        self, state: State, rng: np.random.Generator, first: int, graphs: Bools
    ) -> Floats | None:
        """Update `state` and fill `graphs` with the next draws, `thinning` steps apart.

        `first` counts the draws since the latest warm-up began. How the draws are split between
        calls must not change them. Samplers of coupled groups return β [draw, group].
        """

    def check_state(self, state: State) -> None:
        """Raise ValueError unless a chain could be in this state, which comes from a file."""
        check_layout(state, {"graph": (np.bool_, self.shape)})
        self.check_draws(state["graph"])

    def check_draws(self, graphs: Bools) -> None:
        """Likewise for any number of draws."""
        check_dags(self.target, graphs)

    def node_log_posteriors(self, graphs: Bools) -> Floats:
        """[draw, node], up to a constant."""
        return family_log_posteriors(self.target, graphs)

    def trace(self, graphs: Bools, strengths: Floats) -> Floats:
        """For each draw, and each graph of a stack, the quantities of `trace_names`."""
        log_posteriors = self.node_log_posteriors(graphs).sum(axis=1)
        return np.column_stack([log_posteriors, np.count_nonzero(graphs, (1, 2))])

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
