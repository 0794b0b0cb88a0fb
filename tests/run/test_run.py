import multiprocessing
import os
import sys
import threading
import time

import numpy as np
import pandas as pd
import pytest

import mixbn
from mixbn.run import run as run_module
from mixbn.samplers.auto import AutoSampler
from tests.helpers import diary_of, small_series, wait_until


@pytest.fixture(scope="module")
def data():
    mixbn.compile_kernels()
    return diary_of(small_series(8, rows=60))


def assert_same_draws(one, other):
    assert one.draws == other.draws
    np.testing.assert_array_equal(one.graphs, other.graphs)
    np.testing.assert_equal(one.traces.values, other.traces.values)
    pd.testing.assert_frame_equal(one.edges, other.edges, check_exact=True)


@pytest.mark.slow
def test_a_seed_fixes_the_draws_whatever_the_threads_rounds_or_pauses(data, monkeypatch):
    settings = mixbn.Settings(seed=5, tolerance=0.02)
    plain = mixbn.fit(data, settings, threads=1)
    assert plain.converged
    assert_same_draws(plain, mixbn.fit(data, settings, threads=2))

    monkeypatch.setattr(run_module, "ROUND_SECONDS", 0.001)
    run, paused_at = mixbn.start(data, settings), set()
    while not run.snapshot().status.over:
        time.sleep(0.01)
        run.pause()
        paused_at.add(run.snapshot().steps)
        time.sleep(0.002)
        run.resume()
    assert len(paused_at) > 3
    assert_same_draws(plain, run.wait())
    assert not np.array_equal(plain.scores, mixbn.fit(data, settings, seed=6).scores)


def test_a_fresh_seed_is_recorded(data):
    settings = mixbn.Settings()
    first = mixbn.fit(data, settings)
    assert settings.seed is None
    assert_same_draws(first, mixbn.fit(data, first.settings))


def test_pause_halts_and_resume_goes_on(data):
    run = mixbn.start(data, tolerance=0)
    wait_until(lambda: run.snapshot().draws)
    run.pause()
    paused = run.snapshot()
    with pytest.raises(TimeoutError, match="paused"):
        run.wait(0.3)
    assert run.snapshot().draws == paused.draws
    run.resume()
    wait_until(lambda: run.snapshot().draws > paused.draws)
    stopped = run.stop()
    assert (paused.status, stopped.status) == ("paused", "stopped")
    assert run.wait() is stopped
    assert stopped.edges["score"].max() > 0.5
    wait_until(lambda: not any(thread.name == "mixbn-run" for thread in threading.enumerate()))


def test_running_longer_gives_the_draws_of_an_unbroken_run(data):
    run = mixbn.start(data, seed=1)
    first = run.wait()
    run.run_longer()
    longer = run.wait()
    assert longer.converged
    assert longer.draws >= 2 * first.draws
    unbroken = mixbn.fit(data, seed=1, tolerance=0, iterations=longer.steps, burn_in=100)
    assert_same_draws(longer, unbroken)


def test_limits_stop_a_run_and_say_what_to_do(data):
    result = mixbn.fit(data, iterations=100, burn_in=40, thinning=2, seed=1)
    assert (result.status, result.converged, result.draws) == ("stopped", False, 30)
    assert result.explanation.headline == "Not converged"
    assert result.explanation.detail.count("→") == 3
    assert result.explanation.detail.endswith("Run longer.")
    timed = mixbn.fit(data, tolerance=1e-6, max_seconds=0.2)
    assert (timed.status, timed.seconds >= 0.2) == ("stopped", True)


def test_a_failure_is_reported_and_keeps_the_draws(data, monkeypatch):
    advance = AutoSampler.advance

    def failing(sampler, state, rng, first, graphs):
        advance(sampler, state, rng, first, graphs)
        if first > 300:
            raise MemoryError("out of memory")

    with monkeypatch.context() as patch:
        patch.setattr(AutoSampler, "advance", failing)
        run = mixbn.start(data, seed=1, tolerance=0.02)
        with pytest.raises(mixbn.RunError, match="out of memory"):
            run.wait()
    kept = run.snapshot()
    assert kept.draws > 200
    assert kept.edges["score"].notna().all()
    assert "out of memory" in kept.explanation.detail
    run.run_longer()
    assert_same_draws(run.wait(), mixbn.fit(data, seed=1, tolerance=0.02))


def test_a_run_stopped_before_any_counted_draw_claims_nothing(data):
    run = mixbn.start(data, burn_in=10**9)
    for result in (run.snapshot(), wait_until(lambda: run.snapshot().steps) and run.stop()):
        assert not result.converged
        assert set(result.edges["evidence"]) == {"undecided"}
        assert result.edges["mc_error"].isna().all()


@pytest.mark.slow
def test_what_is_kept_does_not_grow_with_the_run():
    def kept_bytes(draws):
        data = diary_of(small_series(3))
        accumulator = (
            mixbn.fit(data, tolerance=0, burn_in=0, iterations=draws).chains[0].accumulator
        )
        assert sum(accumulator.batches).tolist() == accumulator.cpdag_counts.tolist()
        return sum(np.asarray(part).nbytes for part in vars(accumulator).values())

    assert kept_bytes(100_001) <= kept_bytes(1024) == kept_bytes(2**16)


def test_chains_stuck_apart_never_converge(data, monkeypatch):
    def stuck(sampler, state, rng, first, draws):
        draws.graphs[:] = state["graphs"][0]

    monkeypatch.setattr(AutoSampler, "advance", stuck)
    result = mixbn.fit(data, iterations=3000, tolerance=0.5, tempering="never", seed=1)
    assert not result.converged
    assert "stuck" in result.explanation.detail


def test_a_binding_fan_in_is_named(data):
    assert any("fan-in of 1 binds" in note for note in mixbn.fit(data, fan_in=1, seed=1).notes)
    assert not any("fan-in" in note for note in mixbn.fit(data, fan_in=9, seed=1).notes)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"mode": "mxed"}, "one of static, dynamic, mixed"),
        ({"chains": 1}, "Chains must be a whole number that is at least 2"),
        ({"fan_in": 0}, "Fan-in must be"),
        ({"tolerance": float("nan")}, "Tolerance must be"),
        ({"fanin": 3}, "no option 'fanin'"),
        ({"iterations": 10, "burn_in": 10}, "leave no draw"),
    ],
)
def test_bad_settings_are_named_before_the_run(data, settings, cause):
    with pytest.raises(mixbn.InputError, match=cause):
        mixbn.start(data, **settings)


def test_thinning_keeps_the_pilot_chains_and_a_short_warm_up_is_named(data):
    thinned = mixbn.fit(data, thinning=10, seed=1)
    assert len(thinned.chains[0].state["pilot_samples"]) > 1
    assert not any("warm-up" in note for note in thinned.notes)
    assert any("agree by luck" in note for note in mixbn.fit(data, burn_in=5, seed=1).notes)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not fork by default")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_can_fit(data):
    draws = mixbn.fit(data, seed=1).draws
    child = multiprocessing.get_context("fork").Process(
        target=lambda: os._exit(mixbn.fit(data, seed=1).draws != draws), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0
