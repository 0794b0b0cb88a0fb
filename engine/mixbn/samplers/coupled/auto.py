"""The default sampler of coupled groups.

A tightly held group keeps to the hypernetwork on the hot replicas too, and reverses its edges with
the others. A loose one has its β fixed there, and lowered, to reverse them alone. Left free, that β
would rise as the data's weight falls, and lock the group in a step that swaps seldom cross.
"""

import numpy as np

from mixbn.arrays import Bools, Floats
from mixbn.model.coupled_posterior import CoupledPosterior
from mixbn.model.coupling import COUPLINGS
from mixbn.model.posterior import Draws
from mixbn.model.validation import require
from mixbn.samplers.auto import AutoSampler
from mixbn.samplers.base import State
from mixbn.samplers.coupled.replicas import Loosening, sweep_coupled
from mixbn.samplers.tempering import ladder
from mixbn.samplers.tempering.reference import plain_reference
from mixbn.samplers.tempering.replicas import Plan
from mixbn.settings import Settings

_LOOSE_SHARE = 0.1
"""A group is loose if it has so many mismatches for each edge of the hypernetwork."""
_MOST_LOOSE = 16
"""With more, the step from a drawn β to a fixed one would part the first two replicas."""
_LOOSENING, _LOOSEST_AT = 0.6, 0.3
"""The share of its β that a loose group has lost at this inverse temperature, if all are loose."""
_OWN_LOG_ODDS = -2.3
"""What stands in for the lost share, so that the group does not fill with edges."""
_SHARED_COST = 0.8
"""A spare edge is paid for in every tight group, so the temperature rises as this power."""


def coupled_auto_sampler(posterior: CoupledPosterior, settings: Settings) -> AutoSampler:
    return AutoSampler(posterior, settings, CoupledMoves(posterior))


class CoupledMoves:
    def __init__(self, posterior: CoupledPosterior) -> None:
        self._posterior = posterior

    def sweep(self, state: State, plan: Plan, rng: np.random.Generator, draws: Draws) -> None:
        graphs, joint_chances = state["graphs"], plan.move_chances[:, 0].copy()
        shape = len(graphs), len(self._posterior.free)
        levels, shares = np.zeros(shape, np.int64), np.zeros(shape)
        loose = state.get("loose", np.zeros(shape[1], np.bool_))
        references = np.zeros(self._posterior.free.shape)
        if state["level"]:
            warmth = np.minimum((1 - state["inverse_temperatures"]) / (1 - _LOOSEST_AT), 1)
            shares = _LOOSENING * loose.mean() * np.outer(warmth, loose)
            levels = np.searchsorted(COUPLINGS, state["couplings"] * (1 - shares)) * loose
            joint_chances[1:] *= 1 - loose.mean()
            references, shared = state["reference"][:-1], state["reference"][-1]
            plan = plan._replace(path=plan.path._replace(reference=shared))
        loosening = Loosening(levels, loose, shares, references, joint_chances)
        sweep_coupled(self._posterior, graphs, plan, loosening, rng, draws)

    def check_tuning(self, state: State) -> None:
        require(np.abs(state["couplings"]) <= COUPLINGS[-1], "coupling")

    def new_ladder(self, graphs: Bools, level: int) -> State:
        groups, log_odds = len(self._posterior.free), self._posterior.prior.log_odds
        tuning = self.tuning(graphs[0])
        hottest = self._hottest(tight=groups - int(tuning["loose"].sum()))
        reference = np.array(
            [*[np.full_like(log_odds, _OWN_LOG_ODDS)] * groups, plain_reference(log_odds)]
        )
        return ladder.new_ladder(graphs, level, hottest, reference) | tuning

    def tuning(self, graph: Bools) -> State:
        loose = self._posterior.mismatches(graph) > _LOOSE_SHARE * graph[-1].sum() + 1
        loose &= loose.sum() <= _MOST_LOOSE
        return {"couplings": self._posterior.fitting_couplings(graph), "loose": loose}

    def _hottest(self, tight: int) -> float:
        one_group = ladder.first_hottest(
            self._posterior.pooled_degrees_of_freedom / len(self._posterior.free)
        )
        return float(min(one_group, _LOOSEST_AT) / max(tight, 1) ** _SHARED_COST)

    def pilot_inverse_temperatures(self, pilots: int) -> Floats:
        hottest = self._hottest(tight=len(self._posterior.free))
        return np.geomspace(hottest, hottest / 2, pilots)
