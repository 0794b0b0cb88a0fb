from itertools import combinations, pairwise

import numpy as np

from mixbn.preprocess.baseline.change_points import SHORTEST_SEGMENT, Partitions


def squares(values, bounds):
    return sum(np.sum((values[a:b] - values[a:b].mean(axis=0)) ** 2) for a, b in pairwise(bounds))


def test_each_partition_is_the_best_of_all():
    values = np.random.default_rng(0).normal(size=(50, 2))
    partitions = Partitions(values, np.array([0, 30])).best()
    assert len(partitions) == 3
    for changes, found in enumerate(partitions, 1):
        for bounds, (start, end) in zip(found, [(0, 30), (30, 50)], strict=True):
            if end - start < 9 * changes:
                assert list(bounds) == [start, *[end] * (changes + 1)]
                continue
            every = ([start, *cuts, end] for cuts in combinations(range(start, end), changes))
            allowed = [own for own in every if min(np.diff(own)) >= SHORTEST_SEGMENT]
            assert list(bounds) == min(allowed, key=lambda own: squares(values, own))


def test_a_change_between_the_places_of_a_thinned_grid_is_refined():
    values = (
        np.random.default_rng(0).normal(size=(5000, 3)) + 3 * (np.arange(5000) >= 1237)[:, None]
    )
    partitions = Partitions(values, np.array([0]))
    coarse = partitions.best()[0][0]
    assert coarse[1] != 1237
    assert partitions.refined(coarse).tolist() == [1237]
