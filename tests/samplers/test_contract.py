"""What the run asks of every sampler."""

import numpy as np
import pandas as pd
import pytest

import mixbn
from mixbn.model.coupled_posterior import couple
from mixbn.problems.single import NetworkProblem
from mixbn.sampler_registry import SAMPLERS
from mixbn.samplers.base import Stepper
from mixbn.samplers.factory import make_sampler
from tests.helpers import COUPLED_SAMPLERS, diary_of, small_series


def test_every_choice_in_the_settings_exists():
    assert list(SAMPLERS) == list(mixbn.Settings.param["sampler"].objects)


def assert_splitting_changes_nothing(sampler):
    sampler.prepare()

    def draws(*cuts):
        chain = Stepper(sampler, np.random.default_rng(0))
        parts = [chain.draw(count) for count in np.diff([0, *cuts, 200])]
        return [np.concatenate(each) for each in zip(*parts, strict=True)]

    assert (draws()[0] <= sampler.prior.allowed).all()
    np.testing.assert_equal(draws(), draws(1, 2, 50, 123))


@pytest.mark.parametrize("mode", mixbn.MODES)
@pytest.mark.parametrize("name", SAMPLERS)
def test_draws_do_not_depend_on_how_they_are_split(name, mode):
    settings = mixbn.Settings(sampler=name, mode=mode, thinning=3, burn_in=0)
    assert_splitting_changes_nothing(
        NetworkProblem.build(diary_of(small_series(5)), settings).new_tasks()[0].sampler
    )


@pytest.mark.parametrize("fan_in", [None, 2])
@pytest.mark.parametrize("name", COUPLED_SAMPLERS)
def test_nor_do_those_of_coupled_groups(name, fan_in):
    settings = mixbn.Settings(sampler=name, fan_in=fan_in, thinning=3, burn_in=300)
    groups = [
        NetworkProblem.build(diary_of(small_series(4, seed=s)), settings).posterior
        for s in range(2)
    ]
    assert_splitting_changes_nothing(make_sampler(couple(groups[0], groups), settings))


@pytest.mark.parametrize("name", SAMPLERS)
def test_a_saved_run_goes_on_as_if_never_stopped(name):
    data = diary_of(small_series(4))
    settings = mixbn.Settings(sampler=name, thinning=1, burn_in=0, tolerance=0, seed=3)
    saved = mixbn.fit(data, settings, iterations=300).to_bytes()
    run = mixbn.Run(mixbn.load({"saved.mixbn": saved}))
    run.run_longer()
    pd.testing.assert_frame_equal(run.wait().edges, mixbn.fit(data, settings, iterations=600).edges)
