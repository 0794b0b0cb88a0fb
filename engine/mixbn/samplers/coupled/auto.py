"""The default sampler of coupled groups.

A tightly held group keeps to the hypernetwork on the hot rungs too, and turns its edges with the
others. A loose one has its β fixed there, and lowered, to turn them alone. Left free, that β would
rise as the data's weight falls, and lock the group in a step that exchanges seldom cross.
"""

import numpy as np

from mixbn.arrays import Bools, Floats
from mixbn.model.coupling import STRENGTHS
from mixbn.samplers.auto import AutoSampler
from mixbn.samplers.base import State
from mixbn.samplers.coupled.base import CoupledSampler
from mixbn.samplers.coupled.replicas import Loosening, sweep_coupled
from mixbn.samplers.tempering import ladder
from mixbn.samplers.tempering.reference import plain_reference
from mixbn.samplers.tempering.replicas import Plan
from mixbn.samplers.tempering.swap_statistics import Tallies
from mixbn.samplers.validation import Layout, require

_LOOSE_SHARE = 0.1
"""A group is loose if it has so many mismatches for each edge of the hypernetwork."""
_MOST_LOOSE = 16
"""With more, the step from a drawn β to a fixed one would part the first two rungs."""
_LOOSENING, _LOOSEST_HEAT = 0.6, 0.3
"""The share of its β that a loose group has lost at this heat, if all are loose."""
_OWN_LOG_ODDS = -2.3
"""What stands in for the lost share, so that the group does not fill with edges."""
_SHARED_COST = 0.8
"""A spare edge is paid for in every tight group, so the heat falls with this power of them."""


class CoupledAutoSampler(CoupledSampler, AutoSampler):
    def _sweep(
        self, state: State, plan: Plan, tallies: Tallies, rng: np.random.Generator, draws: Bools
    ) -> Floats:
        graphs, joint_efforts = state["graphs"], plan.efforts[:, 0].copy()
        shape = len(graphs), len(self.coupling.free)
        levels, shares = np.zeros(shape, np.int64), np.zeros(shape)
        loose = state.get("loose", np.zeros(shape[1], np.bool_))
        references = np.zeros(self.coupling.free.shape)
        if state["level"]:
            warmth = np.minimum((1 - state["heats"]) / (1 - _LOOSEST_HEAT), 1)
            shares = _LOOSENING * loose.mean() * np.outer(warmth, loose)
            levels = np.searchsorted(STRENGTHS, state["strengths"] * (1 - shares)) * loose
            joint_efforts[1:] *= 1 - loose.mean()
            references, shared = state["reference"][:-1], state["reference"][-1]
            plan = plan._replace(heating=plan.heating._replace(reference=shared))
        loosening = Loosening(levels, loose, shares, references, joint_efforts)
        return sweep_coupled(self.coupling, graphs, plan, loosening, tallies, rng, draws)

    def check_state(self, state: State) -> None:
        super().check_state(state)
        require(np.abs(state.get("strengths", 0)) <= STRENGTHS[-1], "coupling")

    def _layout(self, state: State) -> Layout:
        groups = (len(self.coupling.free),)
        own: Layout = {"strengths": (np.float64, groups), "loose": (np.bool_, groups)}
        return super()._layout(state) | (own if state["level"] else {})

    def _new_ladder(self, graphs: Bools, level: int) -> State:
        groups, log_odds = len(self.coupling.free), self.target.log_odds
        coupling = self._coupling_of(graphs[0])
        hottest = self._hottest(tight=groups - int(coupling["loose"].sum()))
        reference = np.array(
            [*[np.full_like(log_odds, _OWN_LOG_ODDS)] * groups, plain_reference(log_odds)]
        )
        return ladder.new_ladder(graphs, level, hottest, reference) | coupling

    def _learn(self, state: State) -> None:
        super()._learn(state)
        state |= self._coupling_of(state["graphs"][0])

    def _coupling_of(self, stack: Bools) -> State:
        loose = self.mismatches(stack) > _LOOSE_SHARE * stack[-1].sum() + 1
        loose &= loose.sum() <= _MOST_LOOSE
        return {"strengths": self.fitting_strengths(stack), "loose": loose}

    def _hottest(self, tight: int) -> float:
        one_group = ladder.first_hottest(self.target.freedom / len(self.coupling.free))
        return float(min(one_group, _LOOSEST_HEAT) / max(tight, 1) ** _SHARED_COST)

    def _first_heats(self, searches: int) -> Floats:
        hottest = self._hottest(tight=len(self.coupling.free))
        return np.geomspace(hottest, hottest / 2, searches)
