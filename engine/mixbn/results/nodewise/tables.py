"""The finished blocks of a run by target, read as one network."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from mixbn.arrays import Bools, Floats, Ints
from mixbn.diagnostics.convergence import STUCK_GAP, Verdict
from mixbn.model.evidence import GRADES, grade, least_present
from mixbn.model.posterior import TRACES
from mixbn.preprocess.transitions import Transitions
from mixbn.problems.nodewise import NodewiseProblem
from mixbn.results.base import BaseResult, derived
from mixbn.run.chain_set import Traces
from mixbn.samplers.nodewise.block import COUNTED_POINTS, WARM_UP_POINTS, Estimates

MOST_WATCHED = 2000


class NodewiseTables(BaseResult[NodewiseProblem, Estimates | None]):
    """The edges into an unfinished target have a score of NaN, and are undecided."""

    @property
    def observations(self) -> Transitions:
        return self.problem.observations

    @property
    def items(self) -> tuple[str, ...]:
        """The targets."""
        return self.observations.targets

    @property
    def exact(self) -> bool:
        return self.problem.exact

    @derived
    def finished(self) -> Bools:
        """[target]: whether it has scores yet."""
        found = [block is not None for block in self.tasks]
        return np.repeat(found, self.problem.block_size)[: len(self.items)]

    @property
    def share_done(self) -> float:
        """The share of the targets that are solved, or whose chains have converged."""
        return float(self.by_target("settled").mean())

    def by_target(self, field: str) -> NDArray[Any]:
        """One field of `Estimates` for all targets; NaN, 0 or False for the unfinished."""
        gathered = self.tasks.derived.get(field)
        if gathered is None:
            like = getattr(self.problem.no_estimates, field)
            blank = np.nan if like.dtype.kind == "f" else 0
            gathered = np.full((len(self.items), *like.shape[1:]), blank, like.dtype)
            size = self.problem.block_size
            for index, block in enumerate(self.tasks):
                if block:
                    gathered[index * size : (index + 1) * size] = getattr(block, field)
            gathered.flags.writeable = False
            self.tasks.derived[field] = gathered
        return np.asarray(gathered)

    @derived
    def verdict(self) -> Verdict | None:
        """On the finished targets, each number being that of the worst. None if it is exact."""
        done = self.finished
        if self.exact or not done.any():
            return None
        precision = float(self.by_target("precision")[done].max())
        gap, mixing = float(self.by_target("gap")[done].max()), self.by_target("mixing")[done]
        return Verdict(
            converged=self.converged,
            tolerance=self.tolerance,
            precision=precision,
            needed_draws=self.steps * max(precision / self.tolerance, 1) ** 2,
            errors=self.by_target("error"),
            gap=gap,
            modes_in_doubt=False,
            stuck=gap >= STUCK_GAP,
            r_hat=dict(zip(TRACES, mixing[:, 0].max(axis=0).tolist(), strict=True)),
            ess=dict(zip(TRACES, mixing[:, 1].min(axis=0).tolist(), strict=True)),
        )

    @property
    def steps(self) -> int:
        """Counted steps of each chain, averaged over the finished targets."""
        return int(self.by_target("steps").sum() // max(self.finished.sum(), 1))

    @derived
    def traces(self) -> Traces:
        """Summed over the finished targets, each on its own clock. Empty if it is exact."""
        done = self.finished
        warm_up = int(self.by_target("warm_up").sum() // max(done.sum(), 1))
        early = np.linspace(0, warm_up, WARM_UP_POINTS + 1)[1:]
        late = warm_up + np.linspace(0, self.steps, COUNTED_POINTS + 1)[1:]
        shown = slice(0 if warm_up else WARM_UP_POINTS, None) if self.steps else slice(0)
        values = self.by_target("traces")[done].sum(axis=0, dtype=np.float64)[..., shown]
        steps = np.concatenate([early, late]).astype(np.int64)[shown]
        return Traces(steps, dict(zip(TRACES, values, strict=True)), warm_up)

    @property
    def pairs(self) -> pd.DataFrame:
        """From, to and lag of the edges in `chain_scores`."""
        return self._named(*self._selection[:2])

    @property
    def chain_scores(self) -> Floats:
        """[chain, edge]: each chain's own estimate, for the strongest and least certain edges."""
        return self._selection[2]

    @derived
    def _selection(self) -> tuple[Ints, Ints, Floats]:
        watched = self.by_target("watched")
        allowed = np.take_along_axis(self.problem.priors.log_odds, watched, axis=1) > -np.inf
        rows, slots = np.nonzero(allowed & self.finished[:, None])
        scores = self.by_target("chain_probabilities")[rows, slots].astype(np.float64)
        if len(scores) > MOST_WATCHED:
            interest = scores.mean(axis=1) + 5 * np.ptp(scores, axis=1)
            kept = np.sort(np.argsort(-interest, kind="stable")[:MOST_WATCHED])
            rows, slots, scores = rows[kept], slots[kept], scores[kept]
        return rows, watched[rows, slots], scores.T

    @derived
    def least_present(self) -> float:
        """The probability that a present link must reach."""
        return least_present(self.by_target("probability").astype(np.float64))

    @derived
    def edges(self) -> pd.DataFrame:
        columns, rows = np.nonzero(-np.inf < self.problem.priors.log_odds.T)
        return self._table(rows, columns)

    def matrix(self, column: str = "score", lag: int = 1) -> pd.DataFrame:
        """One column of `edges`: regulators, or at lag 0 covariates, × targets."""
        covariates = len(self.observations.covariates)
        chosen = slice(covariates, None) if lag else slice(covariates)
        allowed = self.problem.priors.log_odds.T[chosen] > -np.inf
        if column == "score":
            values = self.by_target("probability").T[chosen][allowed]
        else:
            values = self.edges.loc[self.edges["lag"] == lag, column].to_numpy()
        cells = np.full(allowed.shape, np.nan, values.dtype)
        cells[allowed] = values
        sources = pd.Index(self.problem.sources[chosen], name="from")
        return pd.DataFrame(cells, sources, pd.Index(self.items, name="to"))

    def _named(self, rows: Ints, columns: Ints) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "from": pd.Index(self.problem.sources).take(columns),
                "to": pd.Index(self.items).take(rows),
                "lag": (columns >= len(self.observations.covariates)).astype(np.int64),
            }
        )

    def _table(self, rows: Ints, columns: Ints) -> pd.DataFrame:
        """The rows of `edges` for these targets and candidates."""
        score, error, weight, spread = (
            self.by_target(field)[rows, columns].astype(np.float64)
            for field in ("probability", "error", "weight", "weight_spread")
        )
        targets, row_of = np.unique(rows, return_inverse=True)
        prior = self.problem.priors.arrows(targets)[row_of, columns]
        # The Student's t with the mixture's own mean and variance.
        dof = self.observations.effective_count + 2
        reach = spread * special.stdtrit(dof, 0.975) * np.sqrt(1 - 2 / dof)
        separable = ~np.isin(self.problem.sources, self.observations.inseparable)[columns]
        table = self._named(rows, columns).assign(
            score=score,
            p_link=score,
            p_dag=score,
            mc_error=error,
            evidence=pd.Index(GRADES).take(
                grade(score, prior, self.least_present, np.where(separable, 1.0, 0.0))
            ),
            weight=weight,
            weight_low=weight - reach,
            weight_high=weight + reach,
        )
        table.insert(0, "group", "")
        return table
