"""The default sampler of coupled groups against enumeration."""

import pytest

import mixbn
from mixbn.samplers.coupled import auto as coupled_auto
from tests.helpers import TEXTBOOK, with_more_freedom
from tests.samplers.coupled.tiny import assert_matches_enumeration, grouped_diary, tiny_groups

KNOWLEDGE = [("x0", "x1", 0, 1.0), ("x2", "x1", 0, 0.0), ("x0", "x2", 1, 0.8), ("x1", "x0", 1, 0.0)]
NO_LOOPS = {"self_loops": False}


def check(tables, tempering="never", **settings):
    fixed = {**TEXTBOOK, "tolerance": 0, "iterations": 10_000, "seed": 1}
    result = mixbn.fit(grouped_diary(tables), tempering=tempering, **fixed, **settings)
    assert (result.replicas > 1) == (tempering == "always")
    assert_matches_enumeration(result)
    return result


@pytest.mark.slow
@pytest.mark.parametrize(
    ("nodes", "settings"),
    [
        (3, {"mode": "static"}),
        (3, {"mode": "static", "prior": "uniform"}),
        (3, {"mode": "static", "fan_in": 1}),
        (3, {"mode": "dynamic"}),
        (3, {"mode": "dynamic", "fan_in": 2, "prior": "uniform"}),
        (2, {}),
        (3, NO_LOOPS),
        (3, {**NO_LOOPS, "fan_in": 2}),
        (3, {**NO_LOOPS, "knowledge": KNOWLEDGE}),
        (3, {**NO_LOOPS, "knowledge": KNOWLEDGE, "fan_in": 2}),
    ],
    ids=str,
)
def test_every_mode_prior_and_limit(nodes, settings):
    check(tiny_groups(nodes), **settings)


@pytest.mark.slow
@pytest.mark.parametrize("fan_in", [None, 2])
def test_tempering(fan_in):
    check(tiny_groups(), tempering="always", fan_in=fan_in, **NO_LOOPS)


@pytest.mark.slow
def test_groups_that_differ_so_much_that_the_coupling_is_loose():
    result = check(tiny_groups(rows=400, strengths=(0.6, 0.0)), **NO_LOOPS)
    assert result.coupling["mean"].min() < 10


@pytest.mark.slow
@pytest.mark.parametrize("fan_in", [None, 1])
def test_an_item_that_is_constant_in_one_group(fan_in):
    tables = tiny_groups()
    tables["g1"]["x2"] = 3.0
    result = check(tables, mode="static", fan_in=fan_in)
    assert "x2" not in {*result.groups["g1"].edges["from"], *result.groups["g1"].edges["to"]}


@pytest.mark.slow
@pytest.mark.parametrize(
    "spoil",
    [
        lambda coupling: coupling._replace(log_partitions=coupling.log_partitions * 0.9),
        lambda coupling: coupling._replace(statistics=with_more_freedom(coupling.statistics)),
    ],
    ids=["partition function", "degrees of freedom"],
)
def test_a_slightly_wrong_sampler_fails(monkeypatch, spoil):
    sweep = coupled_auto.sweep_coupled
    monkeypatch.setattr(
        coupled_auto, "sweep_coupled", lambda model, *rest: sweep(spoil(model), *rest)
    )
    with pytest.raises(AssertionError, match="not strictly ordered"):
        check(tiny_groups(), fan_in=2, **NO_LOOPS)
