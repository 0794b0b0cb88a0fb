"""The default sampler. It starts plain, and tempers only when the chains show that it must."""

import math
from collections.abc import Sequence

import numpy as np

from mixbn.arrays import Bools, Floats, Ints
from mixbn.model.target import Target
from mixbn.samplers.base import Restart, Sampler, State
from mixbn.samplers.tempering import ladder
from mixbn.samplers.tempering.pilot_chains import found_rival
from mixbn.samplers.tempering.reference import Heating, plain_reference
from mixbn.samplers.tempering.replicas import Plan, sweep_all
from mixbn.samplers.tempering.swap_statistics import NO_EXCHANGES, Tallies
from mixbn.samplers.validation import Layout, check_layout, require
from mixbn.settings import Settings

_SEARCHES = (6, 24)
"""A chain's searches, each from its own start: more where they cost little."""
_SEARCHED_EDGES = 1200
_FIRST_HEAT = 0.25
_FIRST_ROWS = 10
"""The hottest scout starts as if it had seen so few rows, unless that would fill a large graph."""
_CHEAP_FAN_IN = 32
_ANNEALED_SHARE = 0.7
_SIGHTINGS = (0.85, 0.9, 0.95, 1.0)
_FEWEST_SCOUTING_DRAWS = 20
_LADDER_WARM_UP = 600
_LESSON = 0.3
"""When a ladder learns its reference, as a share of its warm-up."""
_RESPACINGS = (0.1, _LESSON, 0.5, 0.8)
_EFFORT, _HOT_EFFORT = (0.8, 1.0), (0.8, 0.25)
"""The chances of a re-split and of a scan. Below 1, edges that always turn do not turn in lockstep.
Hot rungs are there to turn edges, so they spend less on scans."""
_SLOW_DRAWS = 25_000
"""A plain chain that needs more draws than this for a precision of 0.05 gains by tempering."""
_PATIENCE = 8192
"""Steps that a ladder gets before a hotter one replaces it."""
_FEWEST_LADDER_STEPS = 1200
_PATIENT_EDGE_STEPS = 1_000_000
_MOST_LEVELS = 5
_NO_SCOUTS = (
    "The warm-up was too short to search for far-apart networks, so the chains may agree by luck."
)


class AutoSampler(Sampler):
    default_burn_in = 100
    default_thinning = 1

    def __init__(self, target: Target, settings: Settings) -> None:
        # Thinning must not leave the default warm-up with too few draws for the scouts.
        steps = _FEWEST_SCOUTING_DRAWS * (settings.thinning or 1)
        self.default_burn_in = max(self.default_burn_in, steps)
        super().__init__(target, settings)
        if self.warm_up_draws < _FEWEST_SCOUTING_DRAWS:
            self.notes = (_NO_SCOUTS,)

    def init(self, rng: np.random.Generator) -> State:
        searches = int(np.clip(_SEARCHED_EDGES // math.prod(self.shape), *_SEARCHES))
        if self.warm_up_draws < _FEWEST_SCOUTING_DRAWS:
            searches = 1
        graphs = np.array([self.starting_graph(rng) for _ in range(searches)])
        if self.settings.tempering == "always":
            return self._new_ladder(graphs, level=1)
        sightings = np.zeros((searches, 0, *graphs.shape[1:]), np.bool_)
        return {"level": np.array(0), "graphs": graphs, "sightings": sightings}

    def advance(
        self, state: State, rng: np.random.Generator, first: int, graphs: Bools
    ) -> Floats | None:
        tempered = bool(state["level"])
        warm_up = int(state.get("warm_up", self.warm_up_draws))
        halts = {round(share * warm_up) for share in (_RESPACINGS if tempered else _SIGHTINGS)}
        start, last, strengths = first, first + len(graphs), []
        for stop in sorted({last} | {halt for halt in halts if first < halt < last}):
            plan = self._plan(state, np.arange(start, stop), warm_up)
            tallies = ladder.tallies_of(state) if tempered else NO_EXCHANGES
            draws = graphs[start - first : stop - first]
            strengths.append(self._sweep(state, plan, tallies, rng, draws))
            if tempered:
                state["tallied"] += plan.heats.size * self.thinning
                if stop == round(_LESSON * warm_up):
                    self._learn(state)
            if stop in halts and tempered:
                ladder.respace(state)
            elif stop in halts:
                self._note_sightings(state, last_one=stop == warm_up)
            start = stop
        return np.concatenate(strengths)

    def _sweep(
        self, state: State, plan: Plan, tallies: Tallies, rng: np.random.Generator, draws: Bools
    ) -> Floats:
        sweep_all(self.target, state["graphs"], plan, tallies, rng, draws)
        return np.zeros((len(draws), 0))

    def check_state(self, state: State) -> None:
        check_layout(state, self._layout(state))
        require(0 <= state["level"] <= _MOST_LEVELS, "level")
        require(len(state["graphs"]) > bool(state["level"]), "number of graphs")
        self.check_draws(state["graphs"])
        if state["level"]:
            require((state["heats"] > 0) & (state["heats"] <= 1), "heat")
        else:
            self.check_draws(state["sightings"])

    def _layout(self, state: State) -> Layout:
        rungs = len(state["graphs"])
        layout: Layout = {"level": (np.int64, ()), "graphs": (np.bool_, (rungs, *self.shape))}
        if not state["level"]:
            return layout | {"sightings": (np.bool_, state["sightings"].shape[:2] + self.shape)}
        if "warm_up" in state:
            layout["warm_up"] = np.int64, ()
        return layout | ladder.layout(rungs, self.shape)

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
        if states[0]["sightings"].shape[1] < len(_SIGHTINGS):
            return False
        sightings = np.concatenate([state["sightings"] for state in states])
        return found_rival(self.node_log_posteriors, sightings, arrows, sample)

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
        ladders = [self._new_ladder(_all_graphs(state), level + 1) for state in states]
        return Restart([each | {"warm_up": np.array(warm_up)} for each in ladders], warm_up)

    def _new_ladder(self, graphs: Bools, level: int) -> State:
        hottest = ladder.first_hottest(self.target.freedom)
        return ladder.new_ladder(graphs, level, hottest, plain_reference(self.target.log_odds))

    def _learn(self, state: State) -> None:
        ladder.learn_reference(state)

    def _plan(self, state: State, draws: Ints, warm_up: int) -> Plan:
        log_odds, rungs = self.target.log_odds, len(state["graphs"])
        efforts = np.array([_EFFORT, *[_HOT_EFFORT if state["level"] else _EFFORT] * (rungs - 1)])
        reference = state["reference"] if state["level"] else plain_reference(log_odds)
        heats = np.ascontiguousarray(self._heats(state, draws, warm_up))
        return Plan(heats, efforts, Heating(log_odds, reference), self.thinning)

    def _heats(self, state: State, draws: Ints, warm_up: int) -> Floats:
        if state["level"]:
            return np.tile(state["heats"], (len(draws), 1))
        annealed = max(_ANNEALED_SHARE * warm_up, 1e-9)
        first_heats = self._first_heats(len(state["graphs"]))
        return np.asarray(first_heats ** np.maximum(1 - (draws[:, None] + 1) / annealed, 0))

    def _first_heats(self, searches: int) -> Floats:
        hottest = _FIRST_HEAT
        if self.target.fan_in <= _CHEAP_FAN_IN:
            hottest = min(_FIRST_ROWS / self.target.freedom, hottest)
        return np.geomspace(_FIRST_HEAT, hottest, searches)

    def _note_sightings(self, state: State, last_one: bool) -> None:
        seen = np.concatenate([state["sightings"], state["graphs"][:, None]], axis=1)
        if last_one:
            # The best search goes on as the chain. `found_rival` keeps an eye on the others.
            fits = [self.node_log_posteriors(graphs).sum() for graphs in seen]
            seen = np.roll(seen, -np.argmax(fits), axis=0)
            state["graphs"] = seen[:1, -1].copy()
        state["sightings"] = seen


def _all_graphs(state: State) -> Bools:
    scouts = state["sightings"][1:, -1:] if "sightings" in state else state["graphs"][:0]
    return np.concatenate([state["graphs"], scouts.reshape(-1, *state["graphs"].shape[1:])])
