"""Mishaps and impatience, on a whole page without a browser."""

import io
import weakref

import pytest
from bokeh.core.validation import check_integrity
from bokeh.document import Document

import mixbn
from mixbn.run import run as run_module
from mixbn_dashboard import kinds
from mixbn_dashboard.views.groups.tab import GroupsTab
from mixbn_dashboard.views.page import TABS, Page
from mixbn_dashboard.views.sidebar import Sidebar
from mixbn_dashboard.views.status import StatusStrip
from mixbn_dashboard.workspace import Workspace
from tests.dashboard.studies import cohort
from tests.dashboard.workspace.test_workspace import csv, do, fitted
from tests.helpers import small_series, wait_until

PLAIN = {"mode": "mixed", "score": "bge", "sampler": "auto"}
KINDS = {
    mixbn.GroupedResult: (cohort(people=3, days=20)[0], {"group": "group"}, PLAIN),
    mixbn.Result: (small_series(3), {}, PLAIN),
    mixbn.TargetResult: (small_series(5), {}, mixbn.PRESETS["ingham"] | {"sampler": "structure"}),
}


@pytest.fixture
def workspace(caplog):
    workspace = Workspace()
    yield workspace
    workspace.close()
    assert [each.message for each in caplog.get_records("call") if each.levelname == "ERROR"] == []


def upload(workspace, kind):
    """With settings that never converge."""
    table, reading, settings = KINDS[kind]
    workspace.open({f"{kind.__name__}.csv": csv(table)}, **reading)
    workspace.settings = mixbn.Settings(**settings, tolerance=0, threads=1)


def press(sidebar, button, times=1):
    for _ in range(times):
        sidebar._buttons[button].clicks += 1
    return sidebar.workspace.compute(lambda: sidebar.workspace.message).result()


def strip_of(workspace):
    return StatusStrip(workspace)._describe()


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_obeys_the_buttons_and_is_opened_again(workspace, kind):
    upload(workspace, kind)
    sidebar = Sidebar(workspace)
    assert press(sidebar, "Start", times=2) == ""
    run = workspace.run
    wait_until(lambda: run.snapshot().seconds)
    assert (type(workspace.result), workspace.history.runs) == (kind, ())
    for button, status in (("Pause", "PAUSED"), ("Pause", "RUNNING"), ("Stop", "STOPPED")):
        assert press(sidebar, button) == ""
        assert (workspace.run, workspace.result.status) == (run, mixbn.Status[status])
    stopped = workspace.result
    workspace.open({"saved.mixbn": stopped.to_bytes()})
    assert (type(workspace.result), workspace.result.steps) == (kind, stopped.steps)
    assert not workspace.is_outdated
    assert press(sidebar, "Run longer", times=2) == ""
    wait_until(lambda: workspace.result.seconds > stopped.seconds)
    assert workspace.result.status.busy


@pytest.mark.slow
def test_files_of_other_kinds_arrive_mid_run_and_no_work_is_lost(workspace):
    page = Page(None)
    page.show_workspace("", workspace)

    def visit_every_tab():
        for name in TABS:
            workspace.tab = name
            page.refresh()

    order = [*KINDS, mixbn.GroupedResult]
    for kind in order:
        earlier = workspace.result
        upload(workspace, kind)
        visit_every_tab()
        if earlier and workspace.result.status.busy:
            assert f"still those of &#x27;{earlier.data.name}" in strip_of(workspace)
        if kind is mixbn.TargetResult:
            workspace.change_settings(tolerance=0.2)  # Or else no target would be finished.
        workspace.start()
        wait_until(lambda: kinds.has_findings(workspace.result))
        visit_every_tab()
        assert "Out of date" not in strip_of(workspace)
    workspace.change_settings(mode="static")
    assert "Out of date" in strip_of(workspace)
    assert (workspace.result.status.busy, workspace.result.settings.mode) == (True, "mixed")
    # Bokeh would print these in the user's terminal at each reload.
    issues = check_integrity(page.template.get_root(Document()).references())
    assert {issue.name for issue in (*issues.error, *issues.warning)} <= {"EMPTY_LAYOUT"}
    assert [type(run.load()) for run in reversed(workspace.history.runs)] == order[:-1]


def test_broken_uploads_are_explained_and_change_nothing(workspace):
    before, workbook = fitted(workspace), io.BytesIO()
    small_series(3).to_excel(workbook)
    broken = {
        "blank.csv": b"\n\n",
        "cut.xlsx": workbook.getvalue()[:2000],
        "cut.mixbn": before.to_bytes()[:2000],
        "table.mixbn": b"a,b\n1,2\n",
        "photo.png": b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9,
    }
    for name, content in broken.items():
        assert name in (do(workspace, workspace.open, {name: content}) or workspace.question.name)
        assert (workspace.data, workspace.settled) == (before.data, before)


def test_a_refusal_to_run_longer_is_shown(workspace, monkeypatch):
    fitted(workspace)
    monkeypatch.setattr(run_module, "_started", weakref.WeakSet())
    monkeypatch.setattr(run_module, "MOST_RUNS", 0)
    assert "which is the limit" in press(Sidebar(workspace), "Run longer")


def test_a_new_cohort_is_not_offered_the_report_on_the_last_patient(workspace):
    fitted(workspace)
    upload(workspace, mixbn.GroupedResult)
    tab = GroupsTab(workspace)
    assert not tab.has_report()
    fitted(workspace, pooling="pooled", tolerance=0.2)
    assert tab.has_report()
