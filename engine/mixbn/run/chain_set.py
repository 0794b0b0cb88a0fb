"""Chains on one posterior, which advance by the same draws and are diagnosed together."""

import math
import time
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from mixbn.arrays import Floats, Ints
from mixbn.diagnostics.convergence import Verdict
from mixbn.run import workers
from mixbn.run.chain import Chain, new_chains
from mixbn.run.diagnosis import diagnose, next_check
from mixbn.run.status import Status
from mixbn.samplers.base import AnySampler

_MOST_ROUND_BYTES = 2**24


class Traces(NamedTuple):
    steps: Ints
    values: dict[str, Floats]
    """[chain, point] for the log posterior and the number of edges."""
    warm_up_steps: int


class StoppingRule(NamedTuple):
    fewest_draws: int
    """Counted draws before convergence may end the run."""
    most_draws: float
    """Warm-up included."""
    most_seconds: float


@dataclass(frozen=True, eq=False)
class ChainSet:
    """It holds no row of the data and no person's name, so it may go to a cluster."""

    sampler: AnySampler
    chains: tuple[Chain, ...]
    risk_share: float = 1.0
    """Its part of the risk that "Converged" takes, where one verdict is made of several."""
    status: Status = Status.PAUSED
    verdict: Verdict | None = None
    seconds: float = 0.0
    exact_arrows: Floats | None = None

    @classmethod
    def new(cls, sampler: AnySampler, risk_share: float = 1.0) -> Self:
        return cls(sampler, new_chains(sampler), risk_share)

    @property
    def converged(self) -> bool:
        return self.verdict is not None and self.verdict.converged

    @property
    def draws(self) -> int:
        return self.chains[0].accumulator.draws

    @property
    def total_draws(self) -> int:
        return self.chains[0].total_draws

    @property
    def replicas(self) -> int:
        return max(len(chain.state.get("inverse_temperatures", [1])) for chain in self.chains)

    def traces(self) -> Traces:
        first, thinning = self.chains[0], self.sampler.thinning
        accumulators = [chain.accumulators for chain in self.chains]
        starts = np.cumsum([0, *(accumulator.draws for accumulator in first.discarded)])
        draws = [
            at + accumulator.trace_draws()
            for at, accumulator in zip(starts, accumulators[0], strict=True)
        ]
        points = np.array(
            [np.concatenate([accumulator.trace for accumulator in chain]) for chain in accumulators]
        )
        return Traces(
            steps=(np.concatenate(draws) + 1) * thinning,
            values=dict(
                zip(self.sampler.posterior.trace_names, np.moveaxis(points, -1, 0), strict=False)
            ),
            warm_up_steps=int(starts[-1] + first.warm_up_left) * thinning,
        )

    def latest_trace(self, name: str) -> Floats:
        """One quantity in the latest draws of all chains, one chain after the other."""
        column = self.sampler.posterior.trace_names.index(name)
        return np.concatenate([chain.latest.trace[..., column] for chain in self.chains])

    def of_layer(self, layer: int) -> Self:
        """One group's part of coupled chains. It can be read, but not advanced."""
        verdict = self.verdict and replace(self.verdict, errors=self.verdict.errors[layer])
        chains = tuple(chain.of_layer(layer) for chain in self.chains)
        return replace(self, chains=chains, verdict=verdict)

    def diagnosed(self) -> Self:
        return replace(self, verdict=diagnose(self.sampler, self.chains, self.risk_share))

    def stopping_rule(self) -> StoppingRule:
        """Double the draws, with the settings' limits counted from here."""
        return StoppingRule(
            fewest_draws=2 * self.draws,
            most_draws=self.total_draws + (self.sampler.most_draws or math.inf),
            most_seconds=self.seconds + (self.sampler.settings.max_seconds or math.inf),
        )

    def advanced(self, rule: StoppingRule, wanted: int) -> Self:
        """One round of up to `wanted` draws. It stops short at a check, so none is ever missed."""
        started, sampler = time.perf_counter(), self.sampler
        check_at = next_check(self.draws, sampler.fewest_draws)
        room = self.chains[0].warm_up_left or check_at - self.draws
        affordable = max(_MOST_ROUND_BYTES // math.prod(sampler.shape), 1)
        draws = int(min(wanted, room, rule.most_draws - self.total_draws, affordable))
        chains = workers.run_all(
            lambda chain: chain.advanced(sampler, draws), self.chains, sampler.settings.threads
        )
        after = replace(self, chains=tuple(chains), status=Status.RUNNING)
        out_of_time = self.seconds + time.perf_counter() - started >= rule.most_seconds
        if out_of_time or after.total_draws >= rule.most_draws:
            after = after.diagnosed()
            after = replace(after, status=Status.CONVERGED if after.converged else Status.STOPPED)
        elif after.draws == check_at:
            after = after.diagnosed()._checked(rule)
        return replace(after, seconds=self.seconds + time.perf_counter() - started)

    def _checked(self, rule: StoppingRule) -> Self:
        """End the run if it has converged. If not, the sampler may choose a better way on."""
        sampler, verdict = self.sampler, self.verdict
        if verdict is None or verdict.converged:
            may_stop = sampler.settings.tolerance and self.draws >= rule.fewest_draws
            return replace(self, status=Status.CONVERGED) if may_stop else self
        states = [chain.state for chain in self.chains]
        restart = sampler.restart(states, self.draws, verdict.precision, verdict.stuck)
        if not restart or self.total_draws + 2 * restart.warm_up_draws > rule.most_draws:
            return self
        fresh = (
            chain.restarted(sampler, state, restart.warm_up_draws)
            for chain, state in zip(self.chains, restart.states, strict=True)
        )
        return replace(self, chains=tuple(fresh), verdict=None)
