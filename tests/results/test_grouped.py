"""Runs on groups: their results, controls and files."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mixbn
from mixbn.problems import grouped
from mixbn.run import lockstep
from mixbn.run import run as run_module
from mixbn.run.tasks import Tasks
from tests.helpers import TEXTBOOK, assert_matches, diary_of, enumerated
from tests.samplers.coupled.tiny import grouped_diary, tiny_groups

POOLINGS = pytest.mark.parametrize("pooling", ["coupled", "separate"])


@pytest.fixture(scope="module")
def diary():
    return grouped_diary(tiny_groups(4))


def longer(result):
    run = mixbn.Run(result)
    run.run_longer()
    return run.wait()


@pytest.mark.slow
@POOLINGS
def test_the_files_have_every_group(diary, pooling, tmp_path):
    result = mixbn.fit(diary, pooling=pooling, seed=1)
    result.write(tmp_path)
    edges = pd.read_csv(tmp_path / "edges.csv")
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert edges.groupby("group").size().to_dict() == {"g0": 28, "g1": 28, "g2": 28}
    assert summary["converged"]
    assert summary["observations"] == sum(summary["groups"].values()) == 87
    assert summary["roles"]["group"] == "arm"
    assert list(summary.get("coupling", [])) == ["g0", "g1", "g2"] * (pooling == "coupled")


def test_pooled_groups_give_one_network(diary):
    result = mixbn.fit(diary, pooling="pooled", seed=1)
    assert isinstance(result, mixbn.Result)
    assert result.observations.count == 87
    assert set(result.edges["group"]) == {""}


@pytest.mark.parametrize("sampler", ["auto", "exact"])
def test_separate_groups_each_have_their_own_posterior(sampler):
    tables = tiny_groups()
    options = {**TEXTBOOK, "mode": "static", "tolerance": 0.01, "sampler": sampler, "seed": 1}
    result = mixbn.fit(grouped_diary(tables), pooling="separate", **options)
    for name, table in tables.items():
        assert_matches(result.groups[name], *enumerated(table, mode="static"))


@pytest.mark.slow
@POOLINGS
def test_a_seed_gives_the_same_draws_however_the_run_is_cut(diary, pooling, monkeypatch):
    whole = mixbn.fit(diary, pooling=pooling, seed=2)
    monkeypatch.setattr(run_module, "ROUND_SECONDS", 0.002)
    monkeypatch.setattr(grouped, "_JOB_SECONDS", 0.001)
    monkeypatch.setattr(lockstep, "_JOB_ROUND_SECONDS", 0.001)
    run = mixbn.start(diary, pooling=pooling, seed=2, threads=1)
    run.pause()
    run.resume()
    pd.testing.assert_frame_equal(run.wait().edges, whole.edges, check_exact=True)


@POOLINGS
def test_a_saved_analysis_opens_whole_and_goes_on_as_if_unbroken(diary, pooling):
    result = mixbn.fit(diary, pooling=pooling, seed=3).presented(labels={"x0": "Sleep"})
    opened = mixbn.load({"groups.mixbn": result.to_bytes()})
    assert opened.summary() == result.summary()
    assert opened.groups["g1"].presentation.labels == {"x0": "Sleep"}
    further = longer(opened)
    assert further.draws >= 2 * result.draws
    pd.testing.assert_frame_equal(further.edges, longer(result).edges, check_exact=True)


@pytest.mark.slow
@POOLINGS
def test_a_time_limit_ends_it_unconverged_and_names_the_slowest_group(diary, pooling):
    mixbn.compile_kernels(coupled=True)
    result = mixbn.fit(diary, pooling=pooling, tempering="never", tolerance=1e-4, max_seconds=1)
    assert result.status == "stopped"
    assert not result.converged
    assert f"Group '{result.slowest}' is slowest" in result.explanation.detail
    assert len(result.trusted) == len(result.edges)
    assert not result.trusted.all()


def test_a_group_is_an_ordinary_result_for_the_findings(diary):
    result = mixbn.fit(diary, seed=1)
    group = result.groups["g0"]
    assert len(mixbn.links(group)) == 22
    assert group.traces.values.keys() == {"log_posterior", "edges"}
    assert result.coupling_traces.values["g2"].shape == group.traces.values["edges"].shape
    assert result.hypernetwork["probability"].between(0, 1).all()
    with pytest.raises(mixbn.InputError, match="cannot be saved alone"):
        group.to_bytes()
    with pytest.raises(KeyError, match="g0"):
        result.groups["other"]


@pytest.mark.slow
def test_people_as_groups_borrow_from_each_other():
    tables = tiny_groups(4, rows=15, strengths=[0.8] * 30)
    truth = mixbn.fit(diary_of(tiny_groups(4, 3000, [0.8])["g0"]), seed=0).edges["p_link"].round()
    errors = {}
    for pooling in ("coupled", "separate"):
        result = mixbn.fit(grouped_diary(tables), pooling=pooling, tolerance=0.1, seed=1)
        errors[pooling] = np.abs(result.edges["p_link"] - np.tile(truth, 30)).mean()
    assert errors["coupled"] < 0.7 * errors["separate"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"sampler": "exact"}, "cannot couple"), ({"prior": "poisson"}, "not the Poisson")],
)
def test_what_cannot_be_coupled_is_refused(diary, settings, cause):
    with pytest.raises(mixbn.InputError, match=cause):
        mixbn.check(diary, **settings)


def test_a_coupled_group_cannot_run_alone(diary):
    with pytest.raises(mixbn.InputError, match="cannot run alone"):
        mixbn.Run(mixbn.fit(diary, iterations=200, seed=1).groups["g0"])


def test_the_headline_is_that_of_all_groups_and_not_of_one_that_has_ended(diary):
    result = mixbn.fit(diary, pooling="separate", iterations=200, seed=1)
    going = replace(result, status=mixbn.Status.RUNNING).explanation
    assert going.headline == "Sampling"
    assert "Run longer" not in going.detail
    failed = replace(result, status=mixbn.Status.FAILED, failure="No disk.").explanation
    assert failed.headline == "The run failed"


@pytest.mark.slow
@POOLINGS
def test_a_run_stopped_before_its_first_draw_is_saved_and_goes_on(pooling):
    """With a group that is too small, and an item that is constant in another."""
    tables = tiny_groups(4) | {"small": tiny_groups(4, rows=5)["g0"]}
    tables["g1"].iloc[:, 0] = 1.0
    data, settings = grouped_diary(tables), mixbn.Settings(pooling=pooling, seed=1)
    unstarted = mixbn.Run(mixbn.GroupedResult.build(data, settings)).stop()
    assert set(unstarted.edges["evidence"]) == {"undecided"}
    further = longer(mixbn.load({"saved": unstarted.to_bytes()}))
    assert list(further.groups) == ["g0", "g1", "g2"]
    pd.testing.assert_frame_equal(further.edges, mixbn.fit(data, settings).edges, check_exact=True)


def test_coupled_groups_that_are_stuck_in_spite_of_tempering_suggest_separate_ones(diary):
    result = mixbn.fit(diary, tempering="always", iterations=300, tolerance=1e-4, seed=1)
    [joint] = result.tasks
    for stuck in (True, False):
        judged = replace(joint, verdict=replace(joint.verdict, stuck=stuck))
        assert (
            "separate ones" in replace(result, tasks=Tasks([judged])).explanation.detail
        ) == stuck


def test_a_separate_group_that_has_not_begun_does_not_speak_for_the_others(diary):
    result = mixbn.fit(diary, pooling="separate", seed=1)
    waiting = mixbn.GroupedResult.build(diary, result.settings).tasks[-1]
    detail = replace(result, tasks=Tasks([*result.tasks[:-1], waiting])).explanation.detail
    assert detail.startswith("2 of 3 groups have converged. Group 'g2' is slowest.")
