"""Runs by target: their controls, limits, saved form and queries."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mixbn
from mixbn.problems import nodewise_plan
from mixbn.samplers.nodewise import sampling
from tests.helpers import diary_of, wait_until
from tests.samplers.nodewise.cases import fit, genes, reopened, start

PAPER = mixbn.PRESETS["ingham"]
CHAINS = PAPER | {"sampler": "structure"}


def assert_same(left, right):
    pd.testing.assert_frame_equal(left.edges, right.edges, check_exact=True)


@pytest.fixture(scope="module")
def table():
    return genes(40, rows=60, regulators=5, strength=0.8)


@pytest.fixture(scope="module")
def sampled(table):
    return fit(table, **CHAINS)


@pytest.fixture(scope="module")
def solved(table):
    return fit(table, **PAPER)


@pytest.mark.slow
def test_a_stop_keeps_finished_targets_and_a_seed_fixes_the_rest(table, sampled, monkeypatch):
    solve = sampling.solve

    def failing_late(block, *rest):
        if block.targets[0] >= 10:
            raise MemoryError
        return solve(block, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(sampling, "solve", failing_late)
        run = start(table, **CHAINS, threads=1)
        with pytest.raises(mixbn.RunError, match="MemoryError"):
            run.wait()
    assert run.snapshot().share_done == 0.25
    run.run_longer()
    run.pause()
    run.resume()
    wait_until(lambda: run.snapshot().share_done > 0.25)
    partial = reopened(run.stop())
    waiting = partial.edges["to"].isin(np.array(partial.items)[~partial.finished])
    assert waiting.any()
    assert partial.edges["score"].isna().equals(waiting)
    assert set(partial.edges["evidence"][waiting]) == {"undecided"}
    assert (partial.status, partial.converged) == (mixbn.Status.STOPPED, False)
    assert "no scores yet" in partial.explanation.detail
    assert partial.strongest()["score"].notna().all()
    run = mixbn.Run(partial)
    run.run_longer()
    assert_same(run.wait(), sampled)
    assert (run.progress, run.seconds_left) == (1, 0)
    assert not fit(table, **CHAINS, seed=1).edges.equals(sampled.edges)


def test_running_longer_doubles_every_target():
    run = start(genes(4), **CHAINS)
    before = run.wait()
    run.run_longer()
    assert run.wait().converged
    assert (run.wait().by_target("steps") >= 2 * before.by_target("steps")).all()


def test_a_target_that_does_not_settle_is_tried_again(monkeypatch):
    monkeypatch.setattr(nodewise_plan, "_FIRST_PATIENCE", 1)
    result = fit(genes(4), **CHAINS, tolerance=0.015)
    assert result.converged
    assert result.by_target("steps").max() > nodewise_plan.FEWEST_STEPS


@pytest.mark.parametrize("iterations", [1, 7, 50, 1000])
def test_too_few_iterations_do_not_converge(iterations):
    run = start(genes(4), **CHAINS, iterations=iterations, tolerance=0)
    result = run.wait()
    assert (result.status, result.converged) == (mixbn.Status.STOPPED, False)
    assert 0.8 * iterations <= result.traces.steps[-1] <= iterations
    assert "have not settled" in result.explanation.detail
    json.dumps(result.summary(), allow_nan=False)
    run.run_longer()
    assert run.wait().steps > result.steps


def test_a_tolerance_of_zero_runs_to_the_time_limit():
    assert fit(genes(4), **CHAINS, tolerance=0, max_seconds=0.4).seconds >= 0.4


@pytest.mark.slow
def test_the_live_plots_have_their_numbers(sampled, solved):
    traces = sampled.traces
    assert traces.values["edges"].shape == (4, len(traces.steps))
    counted = traces.values["edges"][:, traces.steps > traces.warm_up_steps]
    assert counted.mean() == pytest.approx(solved.edges["score"].sum(), rel=0.02)
    watched = sampled.pairs.merge(sampled.edges, how="left")
    np.testing.assert_allclose(sampled.chain_scores.mean(axis=0), watched["score"], atol=1e-6)
    assert sampled.verdict.precision <= 0.05
    assert (len(solved.traces.steps), solved.chain_scores.size, solved.verdict) == (0, 0, None)


def test_a_result_with_nothing_done_answers_everything(table):
    for settings in (PAPER, CHAINS):
        empty = reopened(mixbn.TargetResult.build(diary_of(table), mixbn.Settings(**settings)))
        assert set(empty.edges["evidence"]) == {"undecided"}
        assert empty.strongest().empty
        assert empty.neighbourhood("g0").empty
        assert empty.pairs.empty
        assert not empty.regulators["high"].any()
        assert (len(empty.traces.steps), empty.summary()["targets_done"]) == (0, 0)


def test_files_hold_the_result(solved, sampled, tmp_path):
    for result in (solved, sampled):
        result.presented(labels={"g1": "clock"}).write(tmp_path)
        again = mixbn.load(tmp_path / "analysis.mixbn")
        assert_same(again, result)
        assert again.presentation.label("g1") == "clock"
        assert again.summary() == json.loads((tmp_path / "summary.json").read_text())
        written = pd.read_csv(tmp_path / "edges.csv")
        np.testing.assert_allclose(written["weight"], result.edges["weight"], rtol=1e-5)
    usual = mixbn.fit(diary_of(genes(3)), mode="dynamic", iterations=200).edges
    assert solved.edges.dtypes.equals(usual.dtypes)


def test_a_file_cannot_name_a_scheduler(solved):
    edited = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(solved.to_bytes())) as old, zipfile.ZipFile(edited, "w") as new:
        for name in set(old.namelist()) - {"seal"}:
            new.writestr(name, old.read(name).replace(b'"scheduler": null', b'"scheduler": "a:b"'))
    with zipfile.ZipFile(edited) as archive:
        assert b'"a:b"' in archive.read("analysis.json")
    assert mixbn.load({"edited.mixbn": edited.getvalue()}).settings.scheduler is None


def test_queries_agree_with_the_edge_table(solved):
    edges = solved.edges.sort_values("score", ascending=False, ignore_index=True)
    others = edges[edges["from"] != edges["to"]].reset_index(drop=True)
    pd.testing.assert_frame_equal(solved.strongest(50), others[:50])
    pd.testing.assert_frame_equal(solved.strongest(9999, self_loops=True), edges)
    around = pd.concat([edges[edges["to"] == "g1"][:3], others[others["from"] == "g1"][:3]])
    pd.testing.assert_frame_equal(solved.neighbourhood("g1", 3), around.reset_index(drop=True))
    assert solved.search("G3", 3) == ["g3", "g30", "g31"]
    assert solved.matrix("weight").loc[*others.loc[0, ["from", "to"]]] == others["weight"][0]
    with pytest.raises(mixbn.InputError, match="not one of the items"):
        solved.neighbourhood("nobody")
    ranked = solved.regulators
    assert set(ranked["regulator"][:5]) == {f"g{gene}" for gene in range(5)}
    for row in ranked.itertuples():
        counts = stats.poisson_binom(others["score"][others["from"] == row.regulator].to_numpy())
        assert row.expected == pytest.approx(counts.mean())
        cumulative = counts.cdf(np.arange(40))
        assert [row.low, row.high] == list(np.searchsorted(cumulative, [0.025, 0.975]))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"score": "nig", "mode": "mixed"}, "only a dynamic network"),
        ({"sampler": "order"}, "Order MCMC"),
        ({"sampler": "exact"}, "would have to list"),
        ({"iterations": 10, "burn_in": 10}, "no step after"),
        ({"knowledge": [("g0", "g1", 0, "required")]}, "no such edge"),
        ({"knowledge": [("g0", "nobody", 1, "likely")]}, "not one of the items"),
        ({"fan_in": 1, "knowledge": [("g0", "g1", 1, 1), ("g2", "g1", 1, 1)]}, "fan-in is 1"),
    ],
)
def test_what_cannot_be_done_is_refused(table, settings, cause):
    with pytest.raises(mixbn.InputError, match=cause):
        start(table, **settings)


def test_the_size_limit_says_what_would_fit(table, monkeypatch):
    monkeypatch.setattr(nodewise_plan, "MOST_PAIRS", 1000)
    with pytest.raises(mixbn.InputError, match="at most 25 regulators"):
        start(table)


def test_which_analyses_go_by_target():
    few, many = diary_of(genes(4)), diary_of(genes(501))
    assert nodewise_plan.is_by_target(few, mixbn.Settings(**PAPER))
    assert nodewise_plan.is_by_target(many, mixbn.Settings(mode="dynamic"))
    assert not nodewise_plan.is_by_target(few, mixbn.Settings(mode="dynamic"))
    assert not nodewise_plan.is_by_target(many, mixbn.Settings(mode="mixed"))
    named = mixbn.read(genes(101), regulators=["g0", "g1"])
    assert nodewise_plan.is_by_target(named, mixbn.Settings(mode="dynamic"))
    with_covariate = mixbn.read(genes(501), covariates=["g0"])
    assert nodewise_plan.is_by_target(with_covariate, mixbn.Settings(mode="dynamic"))


def test_groups_are_refused():
    data = mixbn.read(genes(4, rows=40).assign(arm=np.repeat(["a", "b"], 20)), group="arm")
    with pytest.raises(mixbn.InputError, match="Groups can be compared only"):
        mixbn.TargetResult.build(data, mixbn.Settings(**PAPER))
