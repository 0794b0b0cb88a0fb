import numpy as np
import pandas as pd
import pytest
from scipy.linalg import solve_discrete_lyapunov

import mixbn


def weights_of(truth, items):
    """Indexed [lag, parent, child]."""
    weights = np.zeros((2, len(items), len(items)))
    for parent, child, lag, weight in truth[["from", "to", "lag", "weight"]].to_numpy():
        weights[lag, items.index(parent), items.index(child)] = weight
    return weights


def items_of(simulated):
    return [name for name in simulated.table if name not in ("id", "group", "day", "beep")]


def edge_set(truth):
    return set(zip(truth["from"], truth["to"], truth["lag"], strict=True))


def assert_regression_recovers(values, weights):
    """Regresses each item on its same-time parents and on every lagged item."""
    now, before = values[1:], values[:-1]
    residuals = []
    for child in range(values.shape[1]):
        parents = np.flatnonzero(weights[0, :, child])
        design = np.hstack([now[:, parents], before])
        inverse = np.linalg.pinv(design)
        estimate = inverse @ now[:, child]
        expected = np.concatenate([weights[0, parents, child], weights[1, :, child]])
        assert (np.abs(estimate - expected) < 4.5 * np.linalg.norm(inverse, axis=1)).all()
        residuals.append(now[:, child] - design @ estimate)
    np.testing.assert_allclose(np.cov(residuals), np.eye(len(residuals)), atol=0.07)


@pytest.mark.parametrize("mode", ["static", "dynamic", "mixed"])
@pytest.mark.parametrize("network", ["raf", "random", "symptoms"])
def test_regression_recovers_the_weights_and_unit_noise(network, mode):
    simulated = mixbn.simulate(network=network, mode=mode, rows=8000, seed=1)
    assert set(simulated.truth["lag"]) == {"static": {0}, "dynamic": {1}, "mixed": {0, 1}}[mode]
    weights = weights_of(simulated.truth, items_of(simulated))
    assert_regression_recovers(simulated.table.to_numpy(), weights)


def test_each_group_follows_its_own_network():
    simulated = mixbn.simulate(
        network="symptoms", groups=2, group_difference=0.5, person_spread=0, rows=8000, seed=2
    )
    items = items_of(simulated)
    for group, truth in simulated.truth.groupby("group"):
        rows = simulated.table.loc[simulated.table["group"] == group, items]
        assert_regression_recovers(rows.to_numpy(), weights_of(truth, items))


def test_the_first_row_already_has_the_stationary_covariance():
    simulated = mixbn.simulate(network="symptoms", people=5000, rows=2, person_spread=0, seed=3)
    items = items_of(simulated)
    same_time, lagged = weights_of(simulated.truth, items)
    solve = np.linalg.inv(np.eye(len(items)) - same_time.T)
    expected = solve_discrete_lyapunov(solve @ lagged.T, solve @ solve.T)
    scale = np.sqrt(np.outer(expected.diagonal(), expected.diagonal()))
    first_rows = simulated.table[items].iloc[::2]
    np.testing.assert_allclose(first_rows.cov() / scale, expected / scale, atol=0.07)


@pytest.mark.parametrize("weights", ["strong", "moderate"])
@pytest.mark.parametrize("seed", range(5))
def test_dense_rewired_networks_stay_acyclic_and_stationary(weights, seed):
    simulated = mixbn.simulate(
        network="random", density=0.9, weights=weights, groups=3, group_difference=0.4, seed=seed
    )
    for _, truth in simulated.truth.groupby("group"):
        same_time, lagged = weights_of(truth, items_of(simulated))
        assert not np.linalg.matrix_power(same_time != 0, 10).any()
        transition = lagged @ np.linalg.inv(np.eye(10) - same_time)
        assert np.abs(np.linalg.eigvals(transition)).max() < 0.9 + 1e-9


def test_raf_copies_have_the_thesis_weights_and_half_their_edges_lagged():
    simulated = mixbn.simulate(copies=3, seed=4)
    truth = simulated.truth
    assert simulated.table.shape == (200, 33)
    assert list(truth) == ["group", "from", "to", "lag", "weight"]
    assert truth["lag"].value_counts().to_dict() == {0: 30, 1: 30}
    assert truth["weight"].abs().between(0.5, 2).all()
    assert set(np.sign(truth["weight"])) == {-1, 1}
    assert (truth["from"].str[-1] == truth["to"].str[-1]).all()


@pytest.mark.parametrize(("density", "links"), [(0, 0), (0.1, 19), (1, 190)])
@pytest.mark.parametrize("self_loops", [True, False])
def test_density_and_self_loops_set_the_number_of_edges(density, links, self_loops):
    truth = mixbn.simulate(
        network="random", items=20, density=density, self_loops=self_loops, seed=5
    ).truth
    loops = (truth["from"] == truth["to"]).sum()
    assert (len(truth) - loops, loops) == (links, 20 * self_loops)


def test_each_group_moves_its_share_of_the_shared_edges():
    shared = edge_set(mixbn.simulate(seed=6).truth)
    truth = mixbn.simulate(groups=3, group_difference=0.2, seed=6).truth
    groups = [edge_set(edges) for _, edges in truth.groupby("group")]
    assert [(len(shared - own), len(own - shared)) for own in groups] == [(4, 4)] * 3
    assert groups[0] != groups[1]


@pytest.mark.parametrize(
    ("options", "clock", "rows"),
    [
        ({}, [], 200),
        ({"days": 9}, ["day"], 9),
        ({"days": 9, "beeps": 4}, ["day", "beep"], 36),
        ({"people": 2, "rows": 5}, ["id"], 10),
        ({"people": 3, "groups": 2, "days": 4, "beeps": 5}, ["id", "group", "day", "beep"], 120),
    ],
)
def test_clock_columns_appear_only_where_they_apply(options, clock, rows):
    table = mixbn.simulate(**options, seed=7).table
    assert list(table)[:-11] == clock
    assert len(table) == rows


def test_personal_means_spread_as_asked():
    table = mixbn.simulate(network="symptoms", people=300, person_spread=2, seed=8).table
    people = table.groupby("id")
    np.testing.assert_allclose(people.mean().std() / people.std().mean(), 2, rtol=0.15)


def test_likert_answers_keep_the_order_of_the_values_and_missed_beeps_are_blank():
    options = {"network": "symptoms", "rows": 4000, "seed": 9}
    values = mixbn.simulate(**options).table
    answers = mixbn.simulate(**options, likert=5, missed=0.25).table
    blank = answers.isna()
    assert blank.any(axis=1).equals(blank.all(axis=1))
    assert blank["Sad"].mean() == pytest.approx(0.25, abs=0.03)
    in_order = answers["Sad"][values["Sad"].argsort()].dropna()
    assert in_order.is_monotonic_increasing
    assert set(in_order) == {1, 2, 3, 4, 5}


def test_a_fresh_seed_is_recorded_and_repeats_the_data():
    first = mixbn.simulate(network="random")
    again = mixbn.simulate(**first.options.to_dict())
    pd.testing.assert_frame_equal(first.table, again.table)
    assert not first.table.equals(mixbn.simulate(network="random").table)


def test_a_seed_gives_one_network_at_every_sample_size():
    short, long = (mixbn.simulate(rows=rows, seed=10).truth for rows in (20, 100))
    pd.testing.assert_frame_equal(short, long)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows": 1}, "Rows must be"),
        ({"items": 20}, "'Items' applies only to a random network"),
        ({"beeps": 5}, "'Beeps' applies only when days are given"),
        ({"days": 5, "rows": 50}, "'Rows' applies only when no days"),
        ({"days": 1}, "at least two beeps"),
        ({"rows": 10**9}, "too many"),
        ({"network": "random", "names": ["a", "b"]}, "10 different names"),
        ({"network": "random", "items": 2, "names": ["a", "a"]}, "2 different names"),
        ({"network": "random", "items": 2, "names": ["a", "day"]}, "cannot be named 'day'"),
        ({"network": "random", "mode": "static", "density": 1, "groups": 2}, "too dense"),
        ({"network": "random", "items": 80, "density": 1, "weights": "strong"}, "drown the noise"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(mixbn.InputError, match=message):
        mixbn.simulate(**options, seed=11)
