"""The true networks that data are simulated from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mixbn.arrays import Floats, Ints
from mixbn.errors import InputError
from mixbn.graph.edge_index import table_of
from mixbn.simulation.options import Simulation

# Sachs et al. (2005), Science 308, 523-529. Each protein comes before its children.
RAF_CHILDREN = {
    "PIP3": ["PLCG", "PIP2", "AKT"],
    "PLCG": ["PIP2", "PKC"],
    "PIP2": ["PKC"],
    "PKC": ["PKA", "JNK", "P38", "RAF", "MEK"],
    "PKA": ["JNK", "P38", "RAF", "MEK", "ERK", "AKT"],
    "JNK": [],
    "P38": [],
    "RAF": ["MEK"],
    "MEK": ["ERK"],
    "ERK": ["AKT"],
    "AKT": [],
}

# Invented for illustration. Each symptom comes before its same-time children and has the
# weight of its self-loop.
SYMPTOMS = {
    "Stressed": 0.45,
    "Worried": 0.35,
    "Anxious": 0.3,
    "Irritable": 0.3,
    "Tired": 0.5,
    "Unfocused": 0.3,
    "Lonely": 0.45,
    "Sad": 0.35,
    "Hopeless": 0.35,
    "Cheerful": 0.3,
}
SYMPTOM_EDGES = [
    ("Stressed", "Worried", 0, 0.55),
    ("Stressed", "Irritable", 0, 0.55),
    ("Worried", "Anxious", 0, 0.55),
    ("Tired", "Unfocused", 0, 0.55),
    ("Lonely", "Sad", 0, 0.55),
    ("Sad", "Hopeless", 0, 0.5),
    ("Sad", "Cheerful", 0, -0.5),
    ("Anxious", "Tired", 1, 0.35),
    ("Worried", "Sad", 1, 0.35),
    ("Irritable", "Lonely", 1, 0.4),
    ("Cheerful", "Stressed", 1, -0.25),
]

STRONG = (0.5, 2.0)
MODERATE_SAME_TIME = (0.25, 0.5)
MODERATE_LAGGED = (0.15, 0.35)
MODERATE_SELF_LOOP = (0.2, 0.4)
MODERATE_POSITIVE_SHARE = 0.8
MAX_RADIUS = 0.9
Edge = tuple[str, str, int, float]
"""From, to, lag and weight."""


@dataclass(frozen=True)
class TrueNetwork:
    items: list[str]
    weights: Floats
    """Indexed [lag, parent, child]; 0 where there is no edge."""
    rank: Ints
    """Each item's place in an order that every same-time edge follows."""

    @classmethod
    def of_edges(cls, items: list[str], edges: Iterable[Edge], self_loops: ArrayLike = 0) -> Self:
        """Each item comes before its same-time children."""
        weights = np.zeros((2, len(items), len(items)))
        np.fill_diagonal(weights[1], self_loops)
        for parent, child, lag, weight in edges:
            weights[lag, items.index(parent), items.index(child)] = weight
        return cls(items, weights, np.arange(len(items)))

    def total_effects(self) -> Floats:
        """Carries a row of inputs along all same-time paths."""
        return np.linalg.inv(np.eye(len(self.items)) - self.weights[0])

    def transition(self) -> Floats:
        """Takes one row of data to the expected next row."""
        return np.asarray(self.weights[1] @ self.total_effects())

    def spectral_radius(self) -> float:
        """Of the transition. Below 1, the series is stationary."""
        return float(np.abs(np.linalg.eigvals(self.transition())).max())

    def edges(self) -> pd.DataFrame:
        lag, parent, child = found = np.nonzero(self.weights)
        table = table_of(self.items, (child, parent + lag * len(self.items)))
        return table.assign(weight=self.weights[found])


def group_networks(options: Simulation, rng: np.random.Generator) -> list[TrueNetwork]:
    """A stationary network for each group."""
    shared = {"raf": _raf, "random": _random, "symptoms": _symptoms}[options.network](options, rng)
    networks = [shared]
    if options.groups > 1:
        networks = [_rewired(shared, options, rng) for _ in range(options.groups)]
    if options.strong_weights:
        return networks  # No feedback, so a shock dies out within as many steps as there are items.
    # One factor for all groups, so that a shared edge keeps one weight.
    damping = MAX_RADIUS / max(MAX_RADIUS, *(each.spectral_radius() for each in networks))
    return [replace(each, weights=each.weights * [[[1]], [[damping]]]) for each in networks]


def _raf(options: Simulation, rng: np.random.Generator) -> TrueNetwork:
    pathway = [[child in children for child in RAF_CHILDREN] for children in RAF_CHILDREN.values()]
    items = list(RAF_CHILDREN)
    if options.copies > 1:
        items = [f"{item}_{copy + 1}" for copy in range(options.copies) for item in items]
    links = np.argwhere(np.kron(np.eye(options.copies), pathway))
    return TrueNetwork(items, _draw_weights(links, len(items), options, rng), np.arange(len(items)))


def _random(options: Simulation, rng: np.random.Generator) -> TrueNetwork:
    size = options.items
    items = options.names or [f"X{number + 1:0{len(str(size))}}" for number in range(size)]
    if len(items) != size or len(set(items)) != size:
        message = f"{size} items need {size} different names, each given once."
        raise InputError(message, option="names")
    rank = rng.permutation(size)
    pairs = np.argwhere(rank[:, None] < rank)
    usual = min(0.2 * len(pairs), 2 * options.items)
    count = round(usual if options.density is None else options.density * len(pairs))
    weights = _draw_weights(rng.permutation(pairs)[:count], size, options, rng)
    if not options.strong_weights:
        # Lagged edges may point against the order, which makes feedback loops.
        turned = weights[1] * (rng.random((size, size)) < 0.5)
        weights[1] += turned.T - turned
    return TrueNetwork(list(items), weights, rank)


def _symptoms(options: Simulation, _rng: np.random.Generator) -> TrueNetwork:
    lags = {"static": [0], "dynamic": [1], "mixed": [0, 1]}[options.mode]
    edges = (edge for edge in SYMPTOM_EDGES if edge[2] in lags)
    self_loops = list(SYMPTOMS.values()) if options.has_self_loops else 0
    return TrueNetwork.of_edges(list(SYMPTOMS), edges, self_loops)


def _draw_weights(links: Ints, size: int, options: Simulation, rng: np.random.Generator) -> Floats:
    """Gives each (parent, child) link a lag and a weight; mixed data lag a random half."""
    count = len(links)
    lagged = {"static": 0, "mixed": count // 2, "dynamic": count}[options.mode]
    lag = (rng.permutation(count) < lagged).astype(int)
    ranges = [STRONG, STRONG] if options.strong_weights else [MODERATE_SAME_TIME, MODERATE_LAGGED]
    positive_share = 0.5 if options.strong_weights else MODERATE_POSITIVE_SHARE
    sign = np.where(rng.random(count) < positive_share, 1, -1)
    weights = np.zeros((2, size, size))
    weights[lag, *links.T] = sign * rng.uniform(*np.array(ranges)[lag].T)
    if options.has_self_loops:
        np.fill_diagonal(weights[1], rng.uniform(*MODERATE_SELF_LOOP, size))
    return weights


def _rewired(shared: TrueNetwork, options: Simulation, rng: np.random.Generator) -> TrueNetwork:
    """Moves a share of the edges between items to free pairs, keeping each one's lag and weight."""
    forward = shared.rank[:, None] < shared.rank
    allowed = np.stack([forward, forward if options.strong_weights else forward | forward.T])
    edges = np.argwhere(allowed & (shared.weights != 0))
    moved = rng.permutation(edges)[: round(options.group_difference * len(edges))]
    weights = shared.weights.copy()
    for lag, parent, child in moved:
        free = np.argwhere(allowed[lag] & (shared.weights[lag] == 0) & (weights[lag] == 0))
        if not len(free):
            message = "The network is too dense for its groups to differ this much."
            raise InputError(message, option="group_difference")
        weights[lag, *rng.choice(free)] = weights[lag, parent, child]
        weights[lag, parent, child] = 0
    return replace(shared, weights=weights)
