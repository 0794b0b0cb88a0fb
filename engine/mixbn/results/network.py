"""One whole network: its scores, traces and verdict."""

import numpy as np
import pandas as pd

from mixbn.arrays import Bools, Floats
from mixbn.diagnostics.convergence import Verdict
from mixbn.graph.edge_index import at_lag, either_way
from mixbn.model.evidence import evidence
from mixbn.model.weights import edge_weights
from mixbn.problems.single import NetworkProblem
from mixbn.results.base import derived
from mixbn.results.sampled import SampledResult
from mixbn.run.chain import Chain
from mixbn.run.chain_set import Traces

TRUSTED_ERRORS = 3


class NetworkTables(SampledResult[NetworkProblem]):
    """Arrays over edges follow the rows of `pairs`. Before the first draw they are NaN."""

    @property
    def chains(self) -> tuple[Chain, ...]:
        return self.tasks[0].chains

    @property
    def draws_key(self) -> object:
        return self.chains

    @property
    def group(self) -> str:
        return self.problem.group

    @property
    def pairs(self) -> pd.DataFrame:
        return self.problem.pairs

    @property
    def verdict(self) -> Verdict | None:
        return self.tasks[0].verdict

    @property
    def exact_arrows(self) -> Floats | None:
        return self.tasks[0].exact_arrows

    @derived
    def chain_scores(self) -> Floats:
        """[chain, edge]: each chain's own estimate."""
        counts = np.array([chain.latest.cpdag_counts[self.problem.cells] for chain in self.chains])
        return np.asarray(counts / (self.chains[0].latest.draws or np.nan))

    @derived
    def scores(self) -> Floats:
        return self._exact_where_lagged(self.chain_scores.mean(axis=0), self.arrows)

    @derived
    def trusted(self) -> Bools:
        """The edges whose scores are within the tolerance already, as far as the chains show."""
        too_early = self.draws < self.tasks[0].sampler.fewest_draws
        if self.verdict is None or self.converged or too_early:
            return np.full(len(self.pairs), self.converged)
        errors, tolerance = self.verdict.errors[self.problem.cells], self.verdict.tolerance
        gaps = np.ptp(self.chain_scores, axis=0)
        return np.asarray((TRUSTED_ERRORS * errors <= tolerance) & (gaps <= 2 * tolerance))

    @derived
    def traces(self) -> Traces:
        return self.tasks[0].traces()

    @derived
    def graphs(self) -> Bools:
        """[draw, child, parent]: an even sample of the DAGs. Lagged parents follow the others."""
        return np.concatenate([chain.latest.unpacked_graphs() for chain in self.chains])

    @derived
    def edges(self) -> pd.DataFrame:
        (prior, statistics), cells = self.problem.posterior, self.problem.cells
        links = either_way(self.arrows)
        words = evidence(prior, links, self.observations.decisive_shares)[cells]
        weight, low, high = edge_weights(statistics, self.graphs)[:, *cells]
        errors = self.verdict.errors[cells] if self.verdict else np.full(len(self.pairs), np.nan)
        table = self.pairs.assign(
            score=self.scores,
            p_link=links[cells],
            p_dag=self.arrows[cells],
            mc_error=self._exact_where_lagged(errors, np.zeros_like(links)),
            # Warm-up draws do not come from the posterior, so they are no evidence.
            evidence=words if self.draws else "undecided",
            weight=weight,
            weight_low=low,
            weight_high=high,
        )
        table.insert(0, "group", self.problem.group)
        return table

    def matrix(self, column: str = "score", lag: int = 0) -> pd.DataFrame:
        """One column of `edges` as a square table: rows are "from" and columns are "to"."""
        # The live heatmaps need only the scores, which are far cheaper than the whole table.
        values = self.scores if column == "score" else self.edges[column].to_numpy()
        cells = np.full((len(self.items), 2 * len(self.items)), np.nan, values.dtype)
        cells[self.problem.cells] = values
        square = at_lag(cells, lag).T
        return pd.DataFrame(
            square, pd.Index(self.items, name="from"), pd.Index(self.items, name="to")
        )

    @derived
    def arrows(self) -> Floats:
        """[child, parent]: the probability of each arrow in the DAG."""
        if self.exact_arrows is not None:
            return self.exact_arrows
        counts = np.mean([chain.latest.dag_counts for chain in self.chains], axis=0)
        return np.asarray(counts / (self.chains[0].latest.draws or np.nan))

    def _exact_where_lagged(self, sampled: Floats, exact: Floats) -> Floats:
        """A lagged arrow is the same in the CPDAG, so its score is exact if the arrow's is."""
        if self.exact_arrows is None:
            return sampled
        return np.where(self.pairs["lag"] == 1, exact[self.problem.cells], sampled)
