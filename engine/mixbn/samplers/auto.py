"""The default sampler. It starts plain, and tempers only when the chains show that it must."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mixbn.arrays import Bools, Floats, Ints
from mixbn.model.posterior import Draws
from mixbn.model.validation import Layout, check_layout, require
from mixbn.samplers.base import Restart, Sampler, State
from mixbn.samplers.tempering import ladder
from mixbn.samplers.tempering.pilot_chains import found_other_mode
from mixbn.samplers.tempering.reference import TemperingPath, plain_reference
from mixbn.samplers.tempering.replicas import Plan, ReplicaMoves
from mixbn.samplers.tempering.swap_statistics import NO_SWAPS
from mixbn.settings import Settings

_PILOTS = (6, 24)
"""A chain's searches, each from its own start: more where they cost little."""
_PILOT_EDGES = 1200
_ANNEALED_SHARE = 0.7
_PILOT_SAMPLES = (0.85, 0.9, 0.95, 1.0)
_FEWEST_PILOT_DRAWS = 20
_LADDER_WARM_UP = 600
_ADAPTATION = 0.3
"""When a ladder learns its reference, as a share of its warm-up."""
_RESPACINGS = (0.1, _ADAPTATION, 0.5, 0.8)
_MOVE_CHANCES, _HOT_MOVE_CHANCES = (0.8, 1.0), (0.8, 0.25)
"""The chances of a reversal and of a scan. Below 1, edges that always reverse do so out of step.
Hot replicas are there to reverse edges, so they spend less on scans."""
_SLOW_DRAWS = 25_000
"""A plain chain that needs more draws than this for a precision of 0.05 gains by tempering."""
_PATIENCE = 8192
"""Steps that a ladder gets before a hotter one replaces it."""
_FEWEST_LADDER_STEPS = 1200
_PATIENT_EDGE_STEPS = 1_000_000
_MOST_LEVELS = 5
_NO_PILOTS = (
    "The warm-up was too short to search for far-apart networks, so the chains may agree by luck."
)


class AutoSampler(Sampler[Any]):
    default_burn_in = 100
    default_thinning = 1

    def __init__(self, posterior: Any, settings: Settings, moves: ReplicaMoves) -> None:
        # Thinning must not leave the default warm-up with too few draws for the pilot chains.
        steps = _FEWEST_PILOT_DRAWS * (settings.thinning or 1)
        self.default_burn_in = max(self.default_burn_in, steps)
        super().__init__(posterior, settings)
        self.moves = moves
        if self.warm_up_draws < _FEWEST_PILOT_DRAWS:
            self.notes = (_NO_PILOTS,)

    def init(self, rng: np.random.Generator) -> State:
        pilots = int(np.clip(_PILOT_EDGES // math.prod(self.shape), *_PILOTS))
        if self.warm_up_draws < _FEWEST_PILOT_DRAWS:
            pilots = 1
        graphs = np.array([self.starting_graph(rng) for _ in range(pilots)])
        return self.start_from(graphs)

    def start_from(self, graphs: Bools) -> State:
        """With a pilot chain for each of these graphs."""
        if self.settings.tempering == "always":
            return self.moves.new_ladder(graphs, level=1)
        pilot_samples = np.zeros((len(graphs), 0, *graphs.shape[1:]), np.bool_)
        return {"level": np.array(0), "graphs": graphs, "pilot_samples": pilot_samples}

    def advance(self, state: State, rng: np.random.Generator, first: int, draws: Draws) -> None:
        tempered = bool(state["level"])
        warm_up = int(state.get("warm_up", self.warm_up_draws))
        halts = {round(share * warm_up) for share in (_RESPACINGS if tempered else _PILOT_SAMPLES)}
        start, last = first, first + len(draws.graphs)
        for stop in sorted({last} | {halt for halt in halts if first < halt < last}):
            plan = self._plan(state, np.arange(start, stop), warm_up)
            self.moves.sweep(state, plan, rng, draws.take(slice(start - first, stop - first)))
            if tempered:
                state["counted"] += plan.inverse_temperatures.size * self.thinning
                if stop == round(_ADAPTATION * warm_up):
                    ladder.adapt_reference(state)
                    state |= self.moves.tuning(state["graphs"][0])
            if stop in halts and tempered:
                ladder.respace(state)
            elif stop in halts:
                self._sample_pilots(state, last_one=stop == warm_up)
            start = stop

    def check_state(self, state: State) -> None:
        check_layout(state, self._layout(state))
        require(0 <= state["level"] <= _MOST_LEVELS, "level")
        require(len(state["graphs"]) > bool(state["level"]), "number of graphs")
        self.posterior.check_draws(state["graphs"])
        if state["level"]:
            require(
                (state["inverse_temperatures"] > 0) & (state["inverse_temperatures"] <= 1), "ladder"
            )
            self.moves.check_tuning(state)
        else:
            self.posterior.check_draws(state["pilot_samples"])

    def _layout(self, state: State) -> Layout:
        replicas = len(state["graphs"])
        layout: Layout = {"level": (np.int64, ()), "graphs": (np.bool_, (replicas, *self.shape))}
        if not state["level"]:
            return layout | {
                "pilot_samples": (np.bool_, state["pilot_samples"].shape[:2] + self.shape)
            }
        if "warm_up" in state:
            layout["warm_up"] = np.int64, ()
        tuning = self.moves.tuning(np.zeros(self.shape, np.bool_))
        layout |= {name: (array.dtype.type, array.shape) for name, array in tuning.items()}
        return layout | ladder.layout(replicas, self.shape)

    def draws_to_trust(self, state: State) -> int:
        """A ladder's mix of modes drifts slowly, and a short run would take that for agreement."""
        if not state["level"]:
            return self.fewest_draws
        affordable = _PATIENT_EDGE_STEPS // math.prod(self.shape)
        least = _FEWEST_LADDER_STEPS if state["level"] == 1 else _PATIENCE
        return max(min(max(affordable, least), 2 * _PATIENCE) // self.thinning, self.fewest_draws)

    def doubts_the_modes(self, states: Sequence[State], arrows: Floats, sample: Bools) -> bool:
        if states[0]["level"]:
            return ladder.is_frozen(states, arrows)
        if states[0]["pilot_samples"].shape[1] < len(_PILOT_SAMPLES):
            return False
        pilot_samples = np.concatenate([state["pilot_samples"] for state in states])
        return found_other_mode(self.posterior.node_log_posteriors, pilot_samples, arrows, sample)

    def restart(
        self, states: Sequence[State], draws: int, precision: float, stuck: bool
    ) -> Restart | None:
        level, steps = int(states[0]["level"]), draws * self.thinning
        if level:
            hotter = stuck and steps >= _PATIENCE and level < _MOST_LEVELS
        else:
            hotter = stuck or steps * (precision / 0.05) ** 2 > _SLOW_DRAWS
        if not hotter or self.settings.tempering == "never":
            return None
        warm_up = -(-_LADDER_WARM_UP // self.thinning)
        ladders = [self.moves.new_ladder(_all_graphs(state), level + 1) for state in states]
        return Restart([each | {"warm_up": np.array(warm_up)} for each in ladders], warm_up)

    def _plan(self, state: State, draws: Ints, warm_up: int) -> Plan:
        log_odds, replicas = self.prior.log_odds, len(state["graphs"])
        chances = np.array([_MOVE_CHANCES] * replicas)
        if state["level"]:
            chances[1:] = _HOT_MOVE_CHANCES
            schedule = np.tile(state["inverse_temperatures"], (len(draws), 1))
            reference, swaps = state["reference"], ladder.swap_statistics(state)
        else:
            left = np.maximum(1 - (draws[:, None] + 1) / max(_ANNEALED_SHARE * warm_up, 1e-9), 0)
            schedule = np.ascontiguousarray(self.moves.pilot_inverse_temperatures(replicas) ** left)
            reference, swaps = plain_reference(log_odds), NO_SWAPS
        path = TemperingPath(log_odds, reference)
        return Plan(schedule, chances, path, self.thinning, swaps)

    def _sample_pilots(self, state: State, last_one: bool) -> None:
        seen = np.concatenate([state["pilot_samples"], state["graphs"][:, None]], axis=1)
        if last_one:
            # The best search goes on as the chain. `found_other_mode` keeps an eye on the others.
            fits = [self.posterior.node_log_posteriors(graphs).sum() for graphs in seen]
            seen = np.roll(seen, -np.argmax(fits), axis=0)
            state["graphs"] = seen[:1, -1].copy()
        state["pilot_samples"] = seen


def _all_graphs(state: State) -> Bools:
    pilots = state["pilot_samples"][1:, -1:] if "pilot_samples" in state else state["graphs"][:0]
    return np.concatenate([state["graphs"], pilots.reshape(-1, *state["graphs"].shape[1:])])
