import itertools

import numpy as np
import pytest
from scipy import spatial

import mixbn
from tests.findings import studies
from tests.helpers import diary_of


def test_linked_items_are_clustered_and_drawn_together():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(200, 12)) + 2 * np.tile(rng.normal(size=(200, 3)), 4)
    result = mixbn.fit(diary_of(studies.named(values)), mode="static", seed=0)
    blocks = [int(item[1:]) % 3 for item in mixbn.clustered(result)]
    assert np.count_nonzero(np.diff(blocks)) == 2
    places = mixbn.layout(result)
    distances = spatial.distance.pdist(list(places.values()))
    together = spatial.distance.pdist(np.arange(12)[:, None] % 3) == 0
    assert distances.min() > 0.4
    assert distances[together].mean() < 0.7 * distances[~together].mean()
    assert mixbn.layout(result.presented(positions={"x3": (5, 5)})) == places | {"x3": (5, 5)}


@pytest.mark.parametrize("seed", range(5))
def test_no_links_of_a_tree_cross_on_the_ring(seed):
    rng = np.random.default_rng(seed)
    values, tree = rng.normal(size=(2000, 8)), [(rng.integers(at), at) for at in range(1, 8)]
    for parent, child in tree:
        values[:, child] += 0.6 * values[:, parent]
    result = mixbn.fit(diary_of(studies.named(values)), mode="static", seed=0)
    angles = [np.arctan2(y, x) for x, y in mixbn.layout(result).values()]
    chords = [sorted((angles[parent], angles[child])) for parent, child in tree]
    assert not [(a, c) for (a, b), (c, d) in itertools.permutations(chords, 2) if a < c < b < d]
