"""The table of kinds is the one place that tells results apart."""

import ast
from pathlib import Path

import numpy as np
import pytest

import mixbn
import mixbn_dashboard
from mixbn.results import base
from mixbn_dashboard import kinds
from mixbn_dashboard.cli import main
from mixbn_dashboard.content.exports import Export, Figure
from mixbn_dashboard.figures import charts
from mixbn_dashboard.views.groups.tab import GroupsTab
from mixbn_dashboard.views.network.tab import NetworkTab
from mixbn_dashboard.views.page import TABS, Page
from mixbn_dashboard.workspace import Workspace
from tests.helpers import small_series

PACKAGE = Path(mixbn_dashboard.__file__).parent


def toy_figures(result, names):
    steps = np.arange(3.0)
    yield Figure("toy-line", lambda: charts.lines("Toy line", "xy", steps, steps[None]))


@pytest.fixture
def diary(monkeypatch, tmp_path):
    """A file that gets a new kind of result: one class, and one row."""
    monkeypatch.setitem(base.KINDS, "toy", None)  # So that the class is forgotten afterwards.

    class ToyResult(mixbn.Result):
        kind, precedence = "toy", 9

        @classmethod
        def takes(cls, data, settings):
            return data.name == "toy.csv"

    row = kinds.ResultKind(
        tabs={"Network": ["Compare runs", "Downloads"]},
        counts=lambda result: {"toy": len(result.items)},
        tables={"toys.csv": Export("Toys", "Every toy.", lambda result: b"ball")},
        figures=toy_figures,
    )
    monkeypatch.setitem(kinds.KINDS, ToyResult, row)
    small_series(3).to_csv(tmp_path / "toy.csv", index=False)
    return tmp_path / "toy.csv"


def test_a_new_kind_is_fitted_and_reported_from_the_command_line(diary, tmp_path, capsys):
    assert main(["fit", str(diary), "--out", str(tmp_path), "--seed", "1"]) == 0
    assert "3 toys" in capsys.readouterr().out
    assert (tmp_path / "toys.csv").read_bytes() == b"ball"
    assert not (tmp_path / "networks.csv").exists()
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(text in report for text in ("Based on 3 toys", 'aria-label="Toy line"', "Methods"))


def test_a_new_kind_is_shown_on_the_page(diary):
    workspace, page = Workspace(), Page(None)
    workspace.open({diary.name: diary.read_bytes()})
    page.show_workspace("", workspace)
    workspace.start()
    workspace.run.wait()
    workspace.sections["Network"] = "Downloads"
    for workspace.tab in TABS:
        page.refresh()
    tab = page._tabs["Network"]
    assert tab._menu.items == ["Compare runs", "Downloads"]
    shown = "".join(getattr(each, "markup", "") for each in tab.layout.select())
    assert all(text in shown for text in ("Every toy.", "Toy line", "report.html"))
    downloads = tab._made["Downloads"]
    assert downloads.make_file("toys.csv") == b"ball"
    assert downloads.make_file("toy-line.svg").startswith(b"<svg")
    assert b"3 toys" in downloads.make_file("report.html")
    workspace.close()


def test_every_kind_has_a_row_whose_tabs_and_sections_exist():
    assert set(kinds.KINDS) == set(base.KINDS.values())
    sections = {tab.title: tab.sections for tab in (NetworkTab, GroupsTab)}
    for kind in kinds.KINDS.values():
        for tab, keys in kind.tabs.items():
            assert tab in TABS
            assert set(keys) <= set(sections.get(tab, ()))


def test_no_module_tests_a_result_s_class_or_reaches_into_it():
    inner = {"problem", "tasks", "blocks", "runs", "chains"}
    namesakes = ("settings.chains", "history.runs", "check.runs", "self.runs")
    found = []
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Attribute) and node.attr in inner:
                found += [(path.name, node.lineno)] * (not ast.unparse(node).endswith(namesakes))
            elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "isinstance":
                found += [(path.name, node.lineno)] * ("Result" in ast.unparse(node.args[1]))
    assert found == []
