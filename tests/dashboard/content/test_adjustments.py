"""What the preparation does, as the page, the report and the commands show it."""

import numpy as np
import pandas as pd
import pytest

import mixbn
from mixbn_dashboard import kinds
from mixbn_dashboard.cli import main
from mixbn_dashboard.content import baselines, links, measures, networks
from mixbn_dashboard.content.groups import side_by_side
from mixbn_dashboard.figures.scene import Label, Line
from mixbn_dashboard.privacy import Names
from mixbn_dashboard.report import report_html
from mixbn_dashboard.workspace import Workspace
from mixbn_dashboard.workspace.history import facts
from mixbn_dashboard.workspace.inputs import ADJUSTMENTS
from tests.dashboard import studies
from tests.dashboard.reading import Parsed
from tests.helpers import TEXTBOOK

HEADING = "Rhythms and changes"


@pytest.fixture(scope="module")
def result():
    return mixbn.fit(studies.read(studies.eventful()), seed=1)


@pytest.fixture
def workspace():
    workspace = Workspace()
    yield workspace
    workspace.close()


def test_the_report_has_each_pattern_with_its_plot_and_the_tallies(result):
    result = result.presented(labels={"mood": "Spirits"})
    found, markup = mixbn.baselines(result), report_html(result)
    report = Parsed(markup)
    assert {pattern.kind for pattern in found.patterns} == {"time of day", "change in level"}
    sentences = [pattern.sentence for pattern in found.patterns]
    for text in (HEADING, *sentences, *found.notes, *result.observations.tallies):
        assert text in report.text
    assert "Around 21 March, Spirits rose." in sentences
    assert "160 observations and 40 other rows" in report.text
    assert markup.count('aria-label="Mean answers') == len(sentences)
    assert "img" not in report.tags
    assert "Private" not in markup


def test_with_nothing_taken_out_the_report_says_nothing_of_it(result):
    plain = mixbn.fit(result.data, seed=1, **TEXTBOOK)
    text = Parsed(report_html(plain)).text
    assert HEADING not in text
    assert "other rows" not in text
    assert facts(plain)[3] == "textbook preset"


def test_the_report_on_groups_has_the_patterns_of_all_and_names_no_one():
    one = studies.eventful()
    other = one.assign(id="Private Bo", calm=one["calm"].to_numpy()[::-1])
    result = mixbn.fit(studies.read(pd.concat([one, other]), group="id"), seed=1)
    markup = report_html(result)
    assert f"{studies.ITEMS[0]} is lowest in the evening" in Parsed(markup).text
    assert "those of all groups together" in markup
    assert "Private" not in markup


@pytest.mark.parametrize(
    ("index", "mark"),
    [
        (pd.date_range("2024-03-01 09:00", periods=40), "6 Mar"),
        (pd.Index(np.arange(40.0) + 1), "time 5"),
        (pd.Index(np.arange(40.0) % 20), "prompt 5"),
    ],
)
def test_a_step_is_drawn_where_it_happened_on_any_clock(result, index, mark):
    profile = pd.DataFrame({"mood": np.repeat([1.0, 4.0], [10, 30])}, index)
    scene = baselines.profile(result, mixbn.Pattern("change in level", "", 3, profile))
    [line] = [part for part in scene.parts if isinstance(part, Line) and part.width == 2]
    x, y = line.points.T
    assert (x - x[0]) / np.ptp(x) == pytest.approx(np.array([0, 9, 10, 39]) / 39)
    assert y[0] == y[1] > y[2] == y[3]
    assert {mark, "mood"} <= {part.text for part in scene.parts if isinstance(part, Label)}


def test_a_study_without_a_complete_row_does_not_read_as_empty():
    table = studies.asked_in_part()
    result = mixbn.fit(studies.read(table, group="group"), seed=1)
    pooled = mixbn.fit(result.data, pooling="pooled", seed=1)
    assert kinds.size(result).endswith(f"{len(table)} partly answered rows")
    assert "rests on the answers that each row has" in report_html(pooled)
    assert f"30{len(table) // 2}" in Parsed(side_by_side.overview(result, Names(result.data))).text
    group = networks.of_group(result)
    [line] = [
        s
        for s in measures.answers(group, group.items[0]).shapes()
        if isinstance(s, Line) and s.alpha < 1
    ]
    assert len(line.points) == group.data.answers[group.items[0]].count()


def test_an_undecided_link_never_looks_likelier_than_a_present_one(result):
    shares = {0.887: "undecided", 0.889: "present", 0.848: "undecided"}
    rows = mixbn.links(result).head(3).assign(network="temporal", p_sign=1.0)
    rows = rows.assign(probability=list(shares), evidence=list(shares.values()))
    about, _, *lines = Parsed(links.listing(result, rows).replace("<tr>", "\n")).text.split("\n")
    assert "cut-off lies above 88%" in about
    expected = "present89%", "undecided under this network's cut-off88%", "undecided84%"
    assert all(text in line for text, line in zip(expected, lines, strict=True))


def test_each_adjustment_has_a_flag(tmp_path):
    studies.eventful().to_csv(tmp_path / "in.csv", index=False)
    switches = [name for name in ADJUSTMENTS if name != "trend"]
    flags = ["--trend", "none", *(f"--no-{name.replace('_', '-')}" for name in switches)]
    assert main(["fit", str(tmp_path / "in.csv"), "--out", str(tmp_path), *flags]) == 0
    settings = mixbn.load(tmp_path / "analysis.mixbn").settings
    assert all(getattr(settings, name) == TEXTBOOK[name] for name in ADJUSTMENTS)
    assert HEADING not in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_an_unadjusted_analysis_does_not_pass_that_on_to_the_next_diary(workspace, result):
    saved = mixbn.fit(result.data, **TEXTBOOK | {"trend": "line-if-found"}).to_bytes()
    workspace.open({"old.mixbn": saved})
    assert workspace.adjustments_off == ADJUSTMENTS
    assert not workspace.is_outdated
    workspace.open({"next.csv": studies.eventful().to_csv(index=False).encode()})
    assert workspace.settings.replace(seed=None).to_dict() == mixbn.Settings().to_dict()


def test_a_chosen_preset_stays_until_it_is_undone(workspace, result):
    workspace.change_settings(**TEXTBOOK, chains=3)
    workspace.use_data(result.data)
    assert workspace.adjustments_off == ADJUSTMENTS
    workspace.restore_adjustments()
    assert workspace.settings.to_dict() == mixbn.Settings(chains=3).to_dict()
    workspace.change_settings(time_of_day=True)
    assert workspace.adjustments_off == []
    workspace.use_example("Simulated genes")
    assert workspace.adjustments_off == []


def test_the_patterns_are_found_again_only_for_new_names(workspace, result):
    workspace.use_result(result)
    findings = workspace.findings
    assert workspace.settled
    first = findings.baselines()
    findings.change(threshold=0.8)
    assert findings.baselines() is first
    findings.rename("mood", "Spirits")
    assert any("Spirits" in found.sentence for found in findings.baselines().result().patterns)
