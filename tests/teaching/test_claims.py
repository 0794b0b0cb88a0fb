"""Each lesson's claim, on the engine's output."""

import itertools

import numpy as np
import pandas as pd
import pytest

from mixbn import teaching
from mixbn.teaching import steps, stories
from tests import naive

seeds = pytest.mark.parametrize("seed", range(5))


def arrows_of(graph):
    return frozenset(map(tuple, np.argwhere(graph).tolist()))


def neighbours(graph):
    return [
        other
        for other in naive.dags(4)
        if len(change := list(graph ^ other)) == 1
        or (len(change) == 2 and change[0] == change[1][::-1])
    ]


@seeds
def test_the_numbers_shown_for_a_step_are_those_that_decided_it(seed):
    values = naive.design(pd.DataFrame(stories.series(stories.FOUR_FEELINGS, steps.ROWS, seed)), 0)
    chance = naive.prior_chances(4, "static")[0, 1]

    def score(graph):
        families = (naive.bge(values, c, [p for p, to in graph if to == c]) for c in range(4))
        return sum(families) + len(graph) * np.log(chance / (1 - chance))

    walk = teaching.walk(seed).steps
    for step, following in itertools.pairwise(walk):
        assert step.accepted == (step.draw < step.chance)
        assert (following.graph == (step.proposed if step.accepted else step.graph)).all()
    for step in walk[:40]:
        now, proposed = arrows_of(step.graph), arrows_of(step.proposed)
        assert proposed in neighbours(now)
        assert step.neighbours == (len(neighbours(now)), len(neighbours(proposed)))
        assert step.scores == pytest.approx((score(now), score(proposed)))
        action, *arrow = step.move
        change = {"add": {(*arrow,)}, "delete": set(), "reverse": {(*arrow[::-1],)}}[action]
        assert proposed == now - {(*arrow,)} | change
    assert {step.accepted for step in walk[:20]} == {True, False}
    assert any(step.accepted and step.posterior_ratio < 0.9 for step in walk)


@seeds
def test_a_burn_in_halves_the_error_and_too_much_raises_it_again(seed):
    chains = teaching.burn_in(seed)
    none, enough, too_much = (chains.mean_error(first) for first in (0, 125, 475))
    assert enough < none / 2
    assert too_much > 1.2 * enough
    assert chains.autocorrelation(125)[:, 1].min() > 0.6
    assert 40 < chains.thinning(125) < 400


@seeds
def test_the_chains_close_on_each_other_and_on_the_exact_answer(seed):
    closing = teaching.closing(seed, [200, 2000, 200_000])
    errors = closing.arrows.error(closing.estimates.mean(axis=1))
    gaps = abs(closing.estimates[:, 0] - closing.estimates[:, 1]).max(axis=1)
    assert errors[0] > errors[1] > 0.05 > errors[2]
    assert gaps[0] > 0.5
    assert gaps[2] < 0.14


@seeds
def test_flat_traces_hide_stuck_chains_and_tempering_frees_them(seed):
    stuck, cured = (teaching.modes(seed, tempered) for tempered in (False, True))
    assert stuck.r_hat() < 1.02
    assert stuck.gap() > 0.95
    assert cured.gap() < 0.2
    # By symmetry, each link of a triangle is in two of its three equally good trees.
    within = np.kron(np.eye(2), 1 - np.eye(3)) == 1
    np.testing.assert_allclose(cured.links().mean(axis=0)[within], 2 / 3, atol=0.06)


@pytest.mark.slow
def test_order_mcmc_stays_biased_while_the_default_closes_in():
    errors = []
    for seed in range(5):
        # A clock that ticks when it is read gives fixed step counts.
        race = teaching.race(seed, [12, 25], clock=itertools.count().__next__)
        errors.append([race.arrows.error(race.estimates[name]) for name in race.estimates])
    structure, order, default = np.swapaxes(errors, 0, 1)
    assert order.min() > 0.08
    assert (default[:, -1] < order[:, -1] / 2).all()
    assert np.median(default[:, -1]) < min(0.05, np.median(structure[:, -1]))


def test_the_race_charges_each_sampler_for_its_own_time():
    slow, fast = (
        teaching.race(0, [3, 9], clock=itertools.count(step=tick).__next__) for tick in (2, 1)
    )
    assert all((slow.steps[name] < fast.steps[name]).all() for name in fast.steps)
    unready = teaching.race(0, [0.5, 2], clock=itertools.count().__next__)
    assert all(np.isnan(estimates[0]).all() for estimates in unready.estimates.values())


@pytest.mark.slow
@seeds
def test_a_wrong_model_invents_links(seed):
    right = teaching.fit_mode(seed, "mixed")
    assert right.missed == 0
    assert right.invented <= 1
    for model in (("static",), ("dynamic",), ("mixed", False)):
        assert teaching.fit_mode(seed, *model).invented > right.invented


def test_every_sketch_has_the_cpdag_and_the_twins_that_enumeration_gives():
    for dag, lagged in itertools.product(naive.dags(3), naive.subsets([(3, 0), (4, 1), (5, 2)])):
        sketch = teaching.Sketch(3, dag | set(lagged))
        assert sketch.pattern() == naive.cpdag(sketch.arrows, 3)
        twins = {other | set(lagged) for other in naive.dags(3)}
        twins = {twin for twin in twins if naive.signature(twin) == naive.signature(sketch.arrows)}
        assert {twin.arrows for twin in sketch.equivalents()} == twins


def test_a_lagged_parent_fixes_a_chain_and_an_edit_makes_no_cycle():
    chain = teaching.Sketch(3, frozenset({(0, 1), (1, 2)}))
    assert chain.reversible() == chain.arrows
    assert not chain.cycled(3, 0).reversible()
    assert chain.cycled(0, 1).arrows == {(1, 0), (1, 2)}
    assert chain.cycled(0, 2).arrows == chain.arrows | {(0, 2)}
    assert chain.cycled(0, 2).cycled(0, 2) == chain


@seeds
def test_a_short_diary_converges_and_says_little(seed):
    week, months = (teaching.fit_days(seed, days) for days in (7, 120))
    assert week.result.converged
    assert months.result.converged
    assert week.count("undecided") > len(week.links) / 2
    assert months.count("undecided") < len(months.links) / 5
    assert week.missed >= 3
    assert months.missed == 0
