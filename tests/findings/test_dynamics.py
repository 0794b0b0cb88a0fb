import itertools

import numpy as np

import mixbn
from mixbn.findings.networks.within import within
from tests.findings import studies
from tests.findings.naive_draws import assert_summarises, naive_draws
from tests.helpers import TEXTBOOK, diary_of, small_series


def test_what_if_matches_stepping_through_the_equations(sampled):
    draws = naive_draws(sampled)
    path = np.zeros((3, len(draws), 3))
    path[0, :, 1] = 1
    for step, child in itertools.product((1, 2), range(3)):
        path[step, :, child] = (draws[:, child, 3:] * path[step - 1]).sum(axis=1)
    response = mixbn.what_if(sampled, "x1", steps=2)
    assert len(response.table) == 9
    assert "x1 is one standard deviation higher" in response.assumptions
    for row in response.table.itertuples():
        assert_summarises(row, path[row.step, :, sampled.items.index(row.item)])


def test_what_if_moves_a_cause_as_well_as_an_effect():
    values = np.random.default_rng(0).normal(size=(2000, 3)) @ [[1, 0, 1], [0, 1, 1], [0, 0, 1]]
    result = mixbn.fit(diary_of(studies.named(values)), mode="static", seed=1, **TEXTBOOK)
    found, expected = mixbn.what_if(result, "x2").table, np.corrcoef(values.T)[2]
    np.testing.assert_allclose(found["estimate"], expected, atol=0.003)
    widths = 2 * 1.96 * np.sqrt((1 - expected**2) / 2000)
    np.testing.assert_allclose(found["high"] - found["low"], widths, atol=0.005)


def test_loops_match_trying_every_cycle():
    result = mixbn.fit(diary_of(small_series(5, rows=25)), seed=1, prior="uniform")
    draws, expected = within(result).draws[..., 5:], {}
    for length in (2, 3, 4):
        for cycle in (c for c in itertools.permutations(range(5), length) if c[0] == min(c)):
            gains = draws[:, np.roll(cycle, -1), cycle].prod(axis=1)
            if (share := np.mean(gains != 0)) >= 0.02:
                key = tuple(f"x{i}" for i in cycle), (1,) * length
                expected[key] = (share, np.mean(gains[gains != 0] > 0))
    table = mixbn.loops(result, least=0.02)
    found = {(r.items, r.lags): (r.probability, r.p_reinforcing) for r in table.itertuples()}
    assert found == expected
    assert {len(items) for items, _ in found} == {2, 3, 4}
