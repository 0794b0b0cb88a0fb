"""Which settings apply, and the presets."""

import subprocess
import sys

import pandas as pd
import pytest

import mixbn
from mixbn.problems.single import NetworkProblem
from mixbn.settings import APPLIES_WHEN
from tests.helpers import diary_of, small_series

CHANGES = {
    "self_loops": False,
    "same_time_links": 0.1,
    "lagged_links": 0.1,
    "self_loop_chance": 0.1,
}


@pytest.mark.parametrize("name", CHANGES)
@pytest.mark.parametrize("mode", mixbn.MODES)
@pytest.mark.parametrize("prior", ["sparse", "uniform"])
def test_a_model_setting_applies_exactly_when_it_changes_the_prior(name, mode, prior):
    data, settings = diary_of(small_series(4)), mixbn.Settings(mode=mode, prior=prior)
    before = NetworkProblem.build(data, settings).prior
    after = NetworkProblem.build(data, settings.replace(**{name: CHANGES[name]})).prior
    changed = (before.allowed != after.allowed).any() or (before.log_odds != after.log_odds).any()
    assert settings.applies(name) == changed


def test_the_table_names_real_settings_and_values():
    for name, conditions in APPLIES_WHEN.items():
        for other, values in conditions.items():
            for value in values:
                assert name in mixbn.Settings(**{other: value}).to_dict()


def test_candidates_are_ignored_and_named_outside_order_mcmc():
    data, settings = diary_of(small_series(4)), mixbn.Settings(iterations=200, seed=0)
    result = mixbn.fit(data, settings, candidates=1)
    pd.testing.assert_frame_equal(result.edges, mixbn.fit(data, settings).edges)
    assert "The auto sampler has no use for these settings: Candidate parents." in result.notes


@pytest.mark.parametrize(("preset", "draws"), [("thesis", 400), ("thesis-order", 30)])
def test_presets_make_the_draws_of_the_thesis(preset, draws):
    result = mixbn.fit(diary_of(small_series(4)), **mixbn.PRESETS[preset], seed=0)
    assert result.draws == draws
    assert not result.settings.ignored()


def test_settings_load_without_the_heavy_libraries():
    code = "import sys, mixbn; mixbn.Settings(); print({'pandas', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_wrong_combination_can_be_edited_but_not_run():
    settings = mixbn.Settings(score="nig")
    with pytest.raises(mixbn.InputError, match="only a dynamic network"):
        settings.check_combination()
    paper = settings.replace(**mixbn.PRESETS["ingham"])
    paper.check_combination()
    assert not paper.ignored()
    assert paper.replace(bge_scale=2, nig_scale=2, poisson_rate=2).ignored() == ["bge_scale"]
