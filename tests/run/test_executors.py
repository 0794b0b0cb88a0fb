"""Jobs on threads, and on a real Dask cluster of two worker processes on loopback."""

import os
import signal
import socket
import sys
import threading
import time
import typing
from concurrent.futures import CancelledError

import pandas as pd
import pytest

import mixbn
from mixbn.run import workers
from mixbn.run.executors import Cluster, Threads, executor_for
from tests.findings.cohorts import diary, two_groups
from tests.helpers import diary_of, small_series, wait_until
from tests.samplers.coupled.tiny import grouped_diary, tiny_groups
from tests.samplers.nodewise.cases import fit, genes, reopened, start


def run_all(executor, work, jobs, *shared):
    with executor.submit(work, jobs, *shared) as batch:
        return [outcome for _, outcome in sorted(dict(batch).items())]


def power(job, exponent):
    return job**exponent


def rounds(job):
    return workers.run_all(lambda inner: sum(workers.run_all(abs, [inner, job], 2)), [1, 2], 2)


def fit_diary(seed, data):
    return mixbn.fit(data, seed=seed, iterations=200).edges


def endless(job, folder):
    def steps():
        (folder / f"began {job}").touch()
        while True:
            yield time.sleep(0.002)

    try:
        workers.in_turns(steps())
    except CancelledError:
        (folder / f"ended {job}").touch()
        raise


@pytest.fixture(scope="module")
def cluster():
    from distributed import LocalCluster

    quiet = {"dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **quiet) as cluster:
        yield cluster


@pytest.fixture(params=["threads", "cluster"])
def executor(request):
    if request.param == "threads":
        return Threads()
    return Cluster(request.getfixturevalue("cluster").scheduler_address)


@pytest.mark.slow
def test_outcomes_progress_and_errors(executor):
    with executor.submit(power, range(6), 2) as batch:
        seen = [(index, outcome, batch.progress) for index, outcome in batch]
    assert sorted(entry[:2] for entry in seen) == [(job, job**2) for job in range(6)]
    assert [entry[2] for entry in seen] == [done / 6 for done in range(1, 7)]
    assert run_all(executor, power, [], 2) == []
    with pytest.raises(ZeroDivisionError):
        run_all(executor, power, [1, 0], -1)


def test_jobs_may_play_rounds_or_whole_runs(executor):
    assert run_all(executor, rounds, range(8)) == [[job + 1, job + 2] for job in range(8)]
    data = diary_of(small_series(3))
    for seed, edges in enumerate(run_all(executor, fit_diary, [0, 1], data)):
        pd.testing.assert_frame_equal(edges, fit_diary(seed, data))


def own_state(job):
    worker = pytest.importorskip("distributed").get_worker()
    return worker.state.tasks[worker.get_current_task()].state


def test_dask_still_shows_a_job_its_own_state(cluster):
    """`run/executors.py` reads it from the worker's insides, to notice a cancellation."""
    from distributed.worker_state_machine import TaskStateState

    assert run_all(Cluster(cluster.scheduler_address), own_state, [0]) == ["executing"]
    assert "cancelled" in typing.get_args(TaskStateState)


def test_cancelling_ends_running_jobs_and_starts_no_more(executor, tmp_path):
    with executor.submit(endless, range(workers.CORES + 20), tmp_path):
        wait_until(lambda: any(tmp_path.glob("began *")))
        # Other runs still get their rounds.
        assert workers.run_all(abs, [-1, -2], None) == [1, 2]
    wait_until(lambda: len([*tmp_path.glob("ended *")]) == len([*tmp_path.glob("began *")]))
    wait_until(lambda: "mixbn-job" not in {thread.name for thread in threading.enumerate()})
    assert len([*tmp_path.glob("began *")]) < workers.CORES + 20


def test_a_cluster_gives_the_results_of_threads_and_is_not_saved(cluster):
    table, address = genes(12), cluster.scheduler_address
    for settings in ({"score": "nig", "fan_in": 3}, {"sampler": "structure"}):
        there = fit(table, **settings, scheduler=address)
        pd.testing.assert_frame_equal(there.edges, fit(table, **settings).edges, check_exact=True)
    assert there.settings.scheduler == address
    assert reopened(there).settings.scheduler is None
    assert address not in str(there.summary())


@pytest.mark.slow
def test_a_killed_worker_loses_nothing(cluster):
    table, settings = genes(60), {"sampler": "structure", "fan_in": 3, "tolerance": 0.03}
    with cluster.get_client() as client:
        client.wait_for_workers(2)
        victim = next(iter(client.run(os.getpid).values()))
    run = start(table, **settings, scheduler=cluster.scheduler_address)
    wait_until(lambda: run.snapshot().share_done > 0)
    os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))
    assert run.snapshot().share_done < 0.8
    pd.testing.assert_frame_equal(run.wait().edges, fit(table, **settings).edges, check_exact=True)


@pytest.mark.slow
def test_an_unreachable_scheduler_is_refused_before_the_run():
    with socket.socket() as reserved:  # Bound and never listening, so nobody else can answer.
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(mixbn.InputError, match="No Dask scheduler answers") as refusal:
            mixbn.start(diary_of(genes(4)), **mixbn.PRESETS["ingham"], scheduler=address)
    assert refusal.value.option == "scheduler"
    with pytest.raises(mixbn.InputError, match="address looks like"):
        Cluster("tcp://127.0.0.1:port").check()


def test_only_a_run_that_submits_jobs_contacts_the_scheduler(monkeypatch):
    def refuse(_):
        raise mixbn.InputError("contacted")

    monkeypatch.setattr(Cluster, "_connect", refuse)
    data, settings = grouped_diary(tiny_groups()), {"scheduler": "stand-in", "iterations": 50}
    for pooling in ("pooled", "coupled"):
        assert mixbn.fit(data, pooling=pooling, **settings).draws
    with pytest.raises(mixbn.InputError, match="contacted"):
        mixbn.start(data, pooling="separate", **settings)


def test_a_missing_dask_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(mixbn.InputError, match="pip install distributed"):
        Cluster("tcp://127.0.0.1:port").check()
    assert isinstance(executor_for(mixbn.Settings(scheduler=" ")), Threads)


def test_separate_groups_on_a_cluster_are_those_of_threads(cluster):
    data, settings = grouped_diary(tiny_groups(4)), {"pooling": "separate", "seed": 1}
    there = mixbn.fit(data, **settings, scheduler=cluster.scheduler_address)
    assert there.converged
    pd.testing.assert_frame_equal(there.edges, mixbn.fit(data, **settings).edges, check_exact=True)


@pytest.mark.slow
def test_checks_and_folds_send_no_names_and_no_unused_cells(monkeypatch):
    import cloudpickle

    sent = []

    def submit(_, work, jobs, *shared):
        sent.append(cloudpickle.dumps((jobs, shared)))
        return Threads().submit(work, jobs, *shared)

    monkeypatch.setattr(Cluster, "submit", submit)
    monkeypatch.setattr(Cluster, "check", lambda _: None)
    table = two_groups(0, (3, 3), items=3, rows=30)
    table = table.assign(id="secret " + table["id"], remarks="secret words")
    data = diary({"secret.csv": table.to_csv(index=False).encode()}, items=["x0", "x1", "x2"])

    def findings(**settings):
        pooled = mixbn.fit(data, pooling="pooled", seed=1, **settings)
        group = mixbn.fit(data, pooling="separate", seed=1, **settings).groups["a"]
        settings |= {"modes": "dynamic", "seed": 1}
        return (
            mixbn.sensitivity(group).table,
            mixbn.forecast_check(pooled).table,
            mixbn.classify(data, **settings).table,
            mixbn.classify_new(data, data.of_people("secret p001"), **settings).table,
        )

    for there, here in zip(findings(scheduler="stand-in"), findings(), strict=True):
        pd.testing.assert_frame_equal(there, here)
    assert len(sent) >= 5
    assert not any(b"secret" in content for content in sent)
