"""A run at one moment: its scores, traces and verdict."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from mixbn.compiling import Bools, Floats, Ints
from mixbn.graph.edge_index import either_way
from mixbn.model.evidence import evidence
from mixbn.model.weights import edge_weights
from mixbn.preprocess.observations import Observations
from mixbn.run.chain import Chain
from mixbn.run.convergence import Verdict
from mixbn.run.posed import Posed
from mixbn.run.problem import Problem

TRUSTED_ERRORS = 3


class Status(StrEnum):
    COMPILING = "compiling"
    RUNNING = "running"
    PAUSED = "paused"
    CONVERGED = "converged"
    STOPPED = "stopped"
    FAILED = "failed"

    @property
    def busy(self) -> bool:
        return self in (Status.COMPILING, Status.RUNNING)

    @property
    def over(self) -> bool:
        return not self.busy and self is not Status.PAUSED


class Traces(NamedTuple):
    steps: Ints
    values: dict[str, Floats]
    """[chain, point] for the log posterior and the number of edges."""
    warm_up_steps: int


@dataclass(frozen=True, eq=False)
class Posterior(Posed[Observations]):
    """Arrays over edges follow the rows of `pairs`. Before the first draw they are NaN."""

    problem: Problem
    chains: tuple[Chain, ...]
    status: Status
    verdict: Verdict | None = None
    seconds: float = 0.0
    """Time spent sampling, without compilation or pauses."""
    failure: str | None = None
    exact_arrows: Floats | None = None

    @property
    def pairs(self) -> pd.DataFrame:
        return self.problem.pairs

    @property
    def converged(self) -> bool:
        return self.verdict is not None and self.verdict.converged

    @property
    def draws(self) -> int:
        """Counted draws in each chain. While this is 0, the scores come from the warm-up."""
        return self.chains[0].record.draws

    @property
    def steps(self) -> int:
        """Steps made by each chain, warm-up included."""
        return int(self.chains[0].total_draws * self.problem.sampler.thinning)

    @property
    def rungs(self) -> int:
        """Heated copies in the longest tempering ladder, with the chain itself. 1 without any."""
        return max(len(chain.state.get("heats", [1])) for chain in self.chains)

    @cached_property
    def chain_scores(self) -> Floats:
        """[chain, edge]: each chain's own estimate."""
        counts = np.array([chain.latest.scores[self.problem.cells] for chain in self.chains])
        return np.asarray(counts / (self.chains[0].latest.draws or np.nan))

    @cached_property
    def scores(self) -> Floats:
        return self._exact_where_lagged(self.chain_scores.mean(axis=0), self.arrows)

    @cached_property
    def trusted(self) -> Bools:
        """The edges whose scores are within the tolerance already, as far as the chains show."""
        too_early = self.draws < self.problem.sampler.fewest_draws
        if self.verdict is None or self.converged or too_early:
            return np.full(len(self.pairs), self.converged)
        errors, tolerance = self.verdict.errors[self.problem.cells], self.verdict.tolerance
        gaps = np.ptp(self.chain_scores, axis=0)
        return np.asarray((TRUSTED_ERRORS * errors <= tolerance) & (gaps <= 2 * tolerance))

    @cached_property
    def traces(self) -> Traces:
        first, thinning = self.chains[0], self.problem.sampler.thinning
        records = [(*chain.discarded, chain.record) for chain in self.chains]
        starts = np.cumsum([0, *(record.draws for record in first.discarded)])
        draws = [at + record.trace_draws() for at, record in zip(starts, records[0], strict=True)]
        names = self.problem.sampler.trace_names
        points = np.array([np.concatenate([record.trace for record in chain]) for chain in records])
        return Traces(
            steps=(np.concatenate(draws) + 1) * thinning,
            values=dict(zip(names, np.moveaxis(points, -1, 0), strict=False)),
            warm_up_steps=int(starts[-1] + first.warm_up_left) * thinning,
        )

    @cached_property
    def graphs(self) -> Bools:
        """[draw, child, parent]: an even sample of the DAGs. Lagged parents follow the others."""
        return np.concatenate([chain.latest.unpacked_graphs() for chain in self.chains])

    @cached_property
    def edges(self) -> pd.DataFrame:
        """One row for each allowed edge, with the columns of edges.csv."""
        target, cells = self.problem.target, self.problem.cells
        links = either_way(self.arrows)
        words = evidence(target, links, self.observations.decisive_shares)[cells]
        weights = edge_weights(target, self.graphs)
        errors = self.verdict.errors[cells] if self.verdict else np.full(len(self.pairs), np.nan)
        table = self.pairs.assign(
            score=self.scores,
            p_link=links[cells],
            p_dag=self.arrows[cells],
            mc_error=self._exact_where_lagged(errors, np.zeros_like(links)),
            # Warm-up draws do not come from the posterior, so they are no evidence.
            evidence=words if self.draws else "undecided",
            weight=weights.mean[cells],
            weight_low=weights.low[cells],
            weight_high=weights.high[cells],
        )
        table.insert(0, "group", self.problem.group)
        return table

    def matrix(self, column: str = "score", lag: int = 0) -> pd.DataFrame:
        """One column of `edges` as a square table: rows are "from" and columns are "to"."""
        # The live heatmaps need only the scores, which are far cheaper than the whole table.
        values = self.scores if column == "score" else self.edges[column].to_numpy()
        nodes = len(self.items)
        cells = np.full((nodes, 2 * nodes), np.nan, values.dtype)
        cells[self.problem.cells] = values
        square = cells[:, lag * nodes : (lag + 1) * nodes].T
        return pd.DataFrame(
            square, pd.Index(self.items, name="from"), pd.Index(self.items, name="to")
        )

    @cached_property
    def arrows(self) -> Floats:
        """[child, parent]: the probability of each arrow in the DAG."""
        if self.exact_arrows is not None:
            return self.exact_arrows
        counts = np.mean([chain.latest.arrows for chain in self.chains], axis=0)
        return np.asarray(counts / (self.chains[0].latest.draws or np.nan))

    def _exact_where_lagged(self, sampled: Floats, exact: Floats) -> Floats:
        """A lagged arrow is the same in the CPDAG, so its score is exact if the arrow's is."""
        if self.exact_arrows is None:
            return sampled
        return np.where(self.pairs["lag"] == 1, exact[self.problem.cells], sampled)
