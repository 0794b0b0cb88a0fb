"""The default sampler. It starts plain, and tempers only when the chains show that it must."""

from collections.abc import Sequence

import numpy as np

from mixbn.compiling import Bools, Floats, Ints
from mixbn.samplers.base import Restart, Sampler, State
from mixbn.samplers.ladder import new_ladder, respace
from mixbn.samplers.scouts import found_rival
from mixbn.samplers.sweeps import sweep_all

_SEARCHES = 6
"""The chain itself and its scouts, each from its own start."""
_FIRST_HEAT = 0.25
_ANNEALED_SHARE = 0.7
_SIGHTINGS = (0.85, 0.9, 0.95, 1.0)
_LADDER_WARM_UP = 1200
_RESPACINGS = (0.1, 0.25, 0.5)
_SLOW_DRAWS = 25_000
"""A plain chain that needs more draws than this for a precision of 0.05 gains by tempering."""
_PATIENCE = 8192
_MOST_LEVELS = 5


class AutoSampler(Sampler):
    default_burn_in = 100
    default_thinning = 1

    def init(self, rng: np.random.Generator) -> State:
        searches = _SEARCHES if self.warm_up_draws >= 20 else 1
        graphs = np.array([self.starting_graph(rng) for _ in range(searches)])
        if self.settings.tempering == "always":
            return new_ladder(graphs, level=1)
        sightings = np.zeros((searches, 0, *graphs.shape[1:]), np.bool_)
        return {"level": np.array(0), "graphs": graphs, "sightings": sightings}

    def advance(self, state: State, rng: np.random.Generator, first: int, graphs: Bools) -> None:
        tempered = bool(state["level"])
        warm_up = int(state.get("warm_up", self.warm_up_draws))
        halts = {round(share * warm_up) for share in (_RESPACINGS if tempered else _SIGHTINGS)}
        last = first + len(graphs)
        start = first
        for stop in sorted({last} | {halt for halt in halts if first < halt < last}):
            heats = self._heats(state, np.arange(start, stop), warm_up)
            rejections = state.get("rejections", np.zeros((0, 2)))
            draws = graphs[start - first : stop - first]
            sweep_all(self.target, state["graphs"], heats, rejections, rng, self.thinning, draws)
            if stop in halts and tempered:
                respace(state)
            elif stop in halts:
                _note_sightings(state, last_one=stop == warm_up)
            start = stop

    def missed_a_mode(self, states: Sequence[State], arrows: Floats, sample: Bools) -> bool:
        if states[0]["level"] or states[0]["sightings"].shape[1] < len(_SIGHTINGS):
            return False
        sightings = np.concatenate([state["sightings"] for state in states])
        return found_rival(self.target, sightings, arrows, sample)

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
        ladders = [new_ladder(_all_graphs(state), level + 1) for state in states]
        return Restart([ladder | {"warm_up": np.array(warm_up)} for ladder in ladders], warm_up)

    @staticmethod
    def _heats(state: State, draws: Ints, warm_up: int) -> Floats:
        if state["level"]:
            return np.tile(state["heats"], (len(draws), 1))
        annealed = max(_ANNEALED_SHARE * warm_up, 1e-9)
        heats = _FIRST_HEAT ** np.maximum(1 - (draws + 1) / annealed, 0)
        return np.tile(heats[:, None], len(state["graphs"]))


def _note_sightings(state: State, last_one: bool) -> None:
    state["sightings"] = np.concatenate([state["sightings"], state["graphs"][:, None]], axis=1)
    if last_one:
        state["graphs"] = state["graphs"][:1]


def _all_graphs(state: State) -> Bools:
    scouts = state["sightings"][1:, -1:] if "sightings" in state else state["graphs"][:0]
    return np.concatenate([state["graphs"], scouts.reshape(-1, *state["graphs"].shape[1:])])
