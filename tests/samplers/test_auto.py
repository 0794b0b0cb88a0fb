"""The default sampler against enumeration."""

import numpy as np
import pandas as pd
import pytest

import mixbn
from mixbn.samplers.auto import AutoSampler
from mixbn.samplers.default import auto_sampler
from mixbn.samplers.tempering.replicas import NetworkMoves
from tests.helpers import (
    TEXTBOOK,
    assert_matches,
    diary_of,
    enumerated,
    enumerated_as_prepared,
    small_series,
    with_more_freedom,
)

MODES = [("static", True), *((m, loops) for m in ("dynamic", "mixed") for loops in (True, False))]
KNOWLEDGE = [
    ("x0", "x1", 0, 1.0),
    ("x3", "x2", 0, 0.0),
    ("x1", "x2", 0, 0.8),
    ("x0", "x3", 1, 1.0),
    ("x1", "x2", 1, 0.0),
    ("x3", "x1", 1, 0.1),
]


def check(table, tempering="never", **settings):
    fixed = {**TEXTBOOK, "tolerance": 0, "iterations": 15_000, "seed": 1}
    result = mixbn.fit(diary_of(table), tempering=tempering, **fixed, **settings)
    assert (result.replicas > 1) == (tempering == "always")
    assert_matches(result, *enumerated(table, **settings))


@pytest.mark.slow
@pytest.mark.parametrize("nodes", [3, 4])
@pytest.mark.parametrize(("mode", "self_loops"), MODES)
@pytest.mark.parametrize("prior", ["sparse", "uniform"])
def test_every_mode(nodes, mode, self_loops, prior):
    check(small_series(nodes), mode=mode, self_loops=self_loops, prior=prior)


@pytest.mark.slow
@pytest.mark.parametrize("fan_in", [1, 2, 3])
@pytest.mark.parametrize(("mode", "self_loops"), MODES)
def test_fan_in(fan_in, mode, self_loops):
    check(small_series(4, seed=1), mode=mode, self_loops=self_loops, fan_in=fan_in)


@pytest.mark.parametrize("fan_in", [None, 2])
def test_prior_knowledge(fan_in):
    check(small_series(4, seed=2), knowledge=KNOWLEDGE, fan_in=fan_in)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        *({"mode": mode, "self_loops": self_loops} for mode, self_loops in MODES),
        {"prior": "uniform"},
        {"fan_in": 2},
        {"knowledge": KNOWLEDGE},
    ],
    ids=str,
)
def test_tempering(settings):
    check(small_series(4, rows=60, seed=4), tempering="always", **settings)


@pytest.mark.slow
@pytest.mark.parametrize("sampler", ["auto", "exact"])
@pytest.mark.parametrize("mode", mixbn.MODES)
def test_the_default_model_of_a_cohort_with_gaps(mode, sampler):
    people = [small_series(4, rows=15, seed=who).assign(id=who) for who in range(4)]
    table = pd.concat(people, ignore_index=True)
    table.loc[::3, "x2"] = np.nan
    data = mixbn.read(table, id="id", items=list(table)[:4])
    result = mixbn.fit(data, mode=mode, sampler=sampler, tolerance=0.01, seed=1)
    assert result.observations.other_rows
    assert result.observations.shares.min() < 0.9
    assert_matches(result, *enumerated_as_prepared(result))


def test_a_ladder_whose_first_replica_is_warm_fails(monkeypatch):
    sweep = NetworkMoves.sweep

    def too_warm(moves, state, plan, *rest):
        path = plan.path._replace(reference=plan.path.log_odds)
        warm = plan._replace(inverse_temperatures=0.9 * plan.inverse_temperatures, path=path)
        sweep(moves, state, warm, *rest)

    monkeypatch.setattr(NetworkMoves, "sweep", too_warm)
    with pytest.raises(AssertionError, match="not strictly ordered"):
        check(small_series(4, rows=60, seed=4), tempering="always")


@pytest.mark.slow
@pytest.mark.parametrize("self_loops", [True, False])
def test_strong_links_whose_ratios_underflow(self_loops):
    check(small_series(4, rows=5000, strength=0.9), self_loops=self_loops)


@pytest.mark.slow
@pytest.mark.parametrize(
    "spoil",
    [
        lambda posterior: posterior.with_prior(log_odds=posterior.prior.log_odds + 0.1),
        lambda posterior: posterior._replace(statistics=with_more_freedom(posterior.statistics)),
        lambda posterior: posterior.with_prior(fan_in=3),
    ],
    ids=["prior odds", "degrees of freedom", "fan-in"],
)
def test_a_slightly_wrong_sampler_fails(monkeypatch, spoil):
    advance = AutoSampler.advance

    def wrong_advance(sampler, *arguments):
        advance(auto_sampler(spoil(sampler.posterior), sampler.settings), *arguments)

    monkeypatch.setattr(AutoSampler, "advance", wrong_advance)
    with pytest.raises(AssertionError, match="not strictly ordered"):
        check(small_series(4))


def test_more_than_64_items():
    """Unlinked blocks have known posteriors, also where they straddle two words of a bit set."""
    table = small_series(3, seed=3)
    rng = np.random.default_rng(0)
    block = dict(zip((5, 64, 69), table, strict=True))
    wide = table.assign(
        **{f"n{i}": rng.normal(size=len(table)) for i in range(70) if i not in block}
    )
    wide = wide[[block.get(i, f"n{i}") for i in range(70)]]
    apart = [(a, b, 0, 0.0) for a in wide for b in wide if not {a, b} <= set(table)]
    result = mixbn.fit(
        diary_of(wide),
        mode="static",
        prior="uniform",
        **TEXTBOOK,
        knowledge=apart,
        tolerance=0.02,
        seed=1,
    )
    scores, _ = enumerated(table, mode="static", prior="uniform")
    found = result.matrix().loc[list(table), list(table)].fillna(0)
    np.testing.assert_allclose(found, scores, atol=0.02)
