import gc
import threading
import weakref

import numpy as np
import pytest

import mixbn
from mixbn_dashboard.workspace import Workspace, beliefs
from mixbn_dashboard.workspace.history import MOST_RUNS
from mixbn_dashboard.workspace.jobs import answer
from tests.helpers import small_series, wait_until


@pytest.fixture
def workspace():
    workspace = Workspace()
    workspace.open({"diary.csv": csv(small_series(4, rows=60).set_axis(list("abcd"), axis=1))})
    yield workspace
    workspace.close()


def csv(frame):
    return frame.to_csv(index=False).encode()


def do(workspace, action, *arguments, **keywords):
    """Submit an action as a page does, and give the message that it leaves."""
    workspace.submit(action, *arguments, **keywords)
    return workspace.compute(lambda: workspace.message).result()


def in_words():
    words = np.random.default_rng(0).choice(["meh", "zonked", "peppy"], (40, 2))
    return {"words.csv": "\n".join(["sad,tired", *map(",".join, words)]).encode()}, words


def test_a_question_keeps_the_data_until_it_is_answered(workspace):
    before, (files, words) = workspace.data, in_words()
    workspace.open(files)
    assert workspace.question.error.option == "answer_order"
    workspace.cancel()
    assert (workspace.question, workspace.data) == (None, before)
    workspace.open(files)
    order = ["zonked", "meh", "peppy"]
    workspace.answer(answer_order=order)
    assert workspace.question is None
    assert list(workspace.data.answers["sad"]) == [order.index(word) + 1 for word in words[:, 0]]


def test_a_role_change_can_raise_a_question_and_keeps_the_truth(workspace):
    workspace.use_example("Simulated cohort")
    before, truth = workspace.data, workspace.truth
    workspace.change_reading(id=mixbn.NO_COLUMN)
    assert workspace.question.options["id"] == mixbn.NO_COLUMN
    assert workspace.data is before
    workspace.answer(id="id")
    assert (workspace.question, workspace.data.reading.id) == (None, "id")
    assert workspace.truth is truth


def test_a_contradiction_is_refused_as_it_is_made(workspace):
    assert do(workspace, workspace.believe, ("a", "b", 0), "required") == ""
    assert "form a cycle" in do(workspace, workspace.believe, ("b", "a", 0), "required")
    table = {"known.csv": b"from,to,lag,belief\na,typo,1,likely\n"}
    assert "'typo' is not one of the items" in do(workspace, workspace.use_knowledge, table)
    assert workspace.settings.knowledge == [("a", "b", 0, "required")]
    workspace.change_settings(mode="dynamic")
    assert "no such edge" in beliefs.contradiction(workspace.data, workspace.settings)
    workspace.believe(("a", "b", 0), None)
    assert workspace.settings.knowledge == []


def test_knowledge_waits_while_its_item_is_left_out(workspace):
    workspace.use_knowledge([("a", "d", 1, 0.9), ("c", "b", 0, "forbidden")])
    workspace.change_reading(items=list("abc"))
    assert workspace.settings.knowledge == [("c", "b", 0, "forbidden")]
    workspace.change_reading(items=list("abcd"))
    same_time, lagged = beliefs.matrices("abcd", workspace.settings)
    assert beliefs.WORDS[int(same_time[2, 1])] == "forbidden"
    assert beliefs.WORDS[int(lagged[0, 3])] == "likely"
    assert np.isnan(same_time).sum() == 4


def test_simulation_ignores_the_options_that_are_hidden(workspace):
    workspace.change_simulation(copies=3, network="random", items=5, days=4, beeps=6, seed=2)
    workspace.simulate()
    expected = mixbn.simulate(network="random", items=5, days=4, beeps=6, seed=2)
    assert workspace.truth.equals(expected.truth)
    np.testing.assert_array_equal(workspace.data.answers, expected.table.iloc[:, 2:])
    assert workspace.data.name.startswith("Simulated")


def test_a_run_has_only_the_truth_of_its_own_data(workspace):
    workspace.start()
    assert "'x'" in do(workspace, workspace.open_truth, {"true.csv": b"from,to\na,x\n"})
    workspace.open_truth({"true.csv": b"from,to\na,b\n"})
    workspace.change_reading(items=list("abc"))
    assert list(workspace.truth_of_run["to"]) == ["b"]
    workspace.use_example("Simulated patient")
    assert workspace.truth_of_run is None
    workspace.start()
    assert len(workspace.truth_of_run) == 21


def test_actions_run_in_order_off_the_caller_s_thread_and_survive_a_fault(workspace):
    gate = threading.Event()
    workspace.submit(gate.wait)
    workspace.submit(workspace.change_settings, chains=3)
    assert (workspace.working, workspace.settings.chains) == (True, 4)
    gate.set()
    assert "ZeroDivisionError" in do(workspace, lambda: 1 / 0)
    assert (workspace.working, workspace.settings.chains) == (False, 3)
    assert do(workspace, workspace.cancel) == ""


def fitted(workspace, **changes):
    workspace.change_settings(**changes)
    workspace.start()
    workspace.run.wait()
    return workspace.settled


def test_names_and_places_outlast_a_run_and_a_saved_file(workspace):
    fitted(workspace)
    findings = workspace.findings
    findings.arrange()
    findings.place({"d": (0.25, -0.5)})
    findings.rename("d", "Dread")
    assert "share the name" in do(workspace, findings.rename, "a", "Dread")
    before = workspace.settled.presentation
    workspace.change_reading(items=list("abc"))
    assert fitted(workspace, mode="dynamic").presentation.labels == {}
    workspace.change_reading(items=list("abcd"))
    saved = fitted(workspace).to_bytes()
    findings.arrange(afresh=True)
    assert workspace.settled.presentation.positions["d"] != (0.25, -0.5)
    workspace.open({"saved.mixbn": saved})
    assert workspace.settled.presentation == before
    assert (before.positions["d"], before.labels) == ((0.25, -0.5), {"d": "Dread"})
    workspace.use_data(workspace.data)
    for_the_next_patient = fitted(workspace).presentation
    assert (for_the_next_patient.labels, for_the_next_patient.positions) == ({}, before.positions)


def test_a_saved_analysis_goes_on_with_the_server_s_own_scheduler(workspace):
    saved = fitted(workspace).to_bytes()
    workspace.change_settings(scheduler="the server's")
    workspace.open({"saved.mixbn": saved})
    assert workspace.settings.scheduler == "the server's"
    assert not workspace.is_outdated


def test_earlier_runs_are_few_and_let_go_of_their_samplers(workspace):
    problem = weakref.ref(fitted(workspace, mode="dynamic", seed=0).problem)
    edges = fitted(workspace, seed=1).edges
    wait_until(lambda: gc.collect() >= 0 and not problem())
    for seed in range(2, MOST_RUNS + 2):
        fitted(workspace, seed=seed)
    assert [run.number for run in workspace.history.runs] == list(range(MOST_RUNS + 1, 1, -1))
    assert workspace.history.runs[-1].load().edges.equals(edges)


def test_a_check_blocks_no_action_and_ends_with_its_run(workspace):
    def endless(result, progress):
        wait_until(lambda: progress(0.5))

    fitted(workspace)
    first = workspace.findings.begin(endless)
    wait_until(lambda: first.share == 0.5)
    first.cancel()
    assert workspace.findings.begin(endless) is first
    second = workspace.findings.begin(endless, again=True)
    assert not second.done()
    assert do(workspace, workspace.start) == ""
    assert [(answer(job, wait=True), job.failure) for job in (first, second)] == [(None, "")] * 2
