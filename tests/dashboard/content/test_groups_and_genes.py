import tracemalloc
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import mixbn
from mixbn_dashboard import kinds
from mixbn_dashboard.content import drawings, genes, links
from mixbn_dashboard.content.groups import classification, side_by_side
from mixbn_dashboard.content.groups.differences import Comparison
from mixbn_dashboard.figures.files import to_file
from mixbn_dashboard.figures.scene import Label, Line
from mixbn_dashboard.privacy import Names
from mixbn_dashboard.report import figures, report_html
from mixbn_dashboard.views.convergence import ConvergenceTab
from mixbn_dashboard.views.knowledge import KnowledgeTab
from mixbn_dashboard.workspace import Workspace, beliefs
from mixbn_dashboard.workspace.jobs import answer
from tests.dashboard.reading import Parsed
from tests.dashboard.studies import GROUPS, cohort, read
from tests.helpers import small_series, wait_until


@pytest.fixture(scope="module")
def grouped():
    return mixbn.fit(read(cohort()[0], group="group"), seed=1)


@pytest.fixture
def workspace():
    workspace = Workspace()
    yield workspace
    workspace.close()


def texts(scene):
    return [shape.text for shape in scene.shapes() if isinstance(shape, Label)]


def test_one_report_holds_all_groups_with_their_names_as_text(grouped):
    checked = mixbn.classify(grouped.data, modes=["dynamic"], seed=1)
    markup = report_html(grouped, classification=checked)
    report, found = Parsed(markup), mixbn.differences(grouped, *grouped.groups)
    assert found.table["differs"].any()
    for text in (*GROUPS[:2], *found.sentences, mixbn.methods(grouped)):
        assert text in report.text
    for name, *interval in grouped.coupling.itertuples(index=False):
        assert "{:.1f} ({:.1f} to {:.1f})".format(*interval) in report.text
        assert mixbn.sentences(grouped.groups[name])[0] in report.text
    assert f"{checked.error_rates['errors'].iloc[-1]} of 16" in report.text
    assert all(f"{title}: " in report.text for title in ("Temporal", "Contemporaneous"))
    assert not report.tags & {"script", "img"}
    assert "Private" not in markup
    assert "Private P16" in report_html(grouped, classification=checked, identifiers=True)


@pytest.mark.parametrize("pooling", ["coupled", "separate", "pooled"])
def test_groups_that_are_people_are_numbered_unless_identifiers_are_asked_for(pooling):
    table = cohort(people=2)[0].drop(columns="group").iloc[:125]
    result = mixbn.fit(read(table, group="id"), pooling=pooling, iterations=40, seed=1)
    assert "'Private P4'" in " ".join(result.notes)

    def shared(identifiers):
        drawn = [to_file(make(), "svg").decode() for make in figures(result, identifiers).values()]
        command = Names(result.data, identifiers).command(result)
        return " ".join([report_html(result, identifiers=identifiers), command, *drawn])

    private, named = shared(False), shared(True)
    assert "Private" not in private
    assert all(text in private for text in ("Person 3", "fit DATA.csv"))
    assert all(text in named for text in ("Private P3", "fit Private.csv"))


def test_the_groups_share_one_layout_and_one_scale(grouped):
    names = Names(grouped.data)
    scene = side_by_side.drawn(grouped, drawings.TOGETHER, GROUPS[:2], names)
    nodes = [part.shapes[0] for part in scene.groups() if part.tip in grouped.items]
    left, right = np.array([(box.x, box.y) for box in nodes]).reshape(2, 4, 2)
    np.testing.assert_allclose(np.ptp(right - left, axis=0), 0, atol=1e-9)
    most = max(links.weight_scale(own, "temporal") for own in grouped.groups.values())
    for name in GROUPS[:2]:
        assert f"{most:g}" in texts(side_by_side.heatmaps(grouped, "temporal", True, [name], names))


def test_the_legend_explains_the_links_of_every_group(grouped, monkeypatch):
    draw, own_network = (
        drawings.bare,
        dict(zip(GROUPS, ("contemporaneous", "temporal"), strict=False)),
    )
    monkeypatch.setattr(drawings, "bare", lambda own, _: draw(own, own_network[own.group]))
    both, one = (
        texts(side_by_side.drawn(grouped, drawings.TOGETHER, GROUPS[:count], Names(grouped.data)))
        for count in (2, 1)
    )
    assert {"same moment", "next prompt"} <= set(both)
    assert "next prompt" not in one


@pytest.mark.slow
def test_a_classification_says_whether_it_beats_guessing(grouped):
    def verdict(data):
        return classification.error_rates(mixbn.classify(data, seed=1), Names(data))

    table = cohort()[0]
    mixed_up = table.assign(group=pd.factorize(table["id"])[0] % 2)
    assert "Clearly better than guessing: " in verdict(grouped.data)
    assert "No model tells the groups apart" in verdict(read(mixed_up, group="group"))


def test_just_the_links_that_cannot_be_trusted_yet_are_marked(grouped):
    runs = (mixbn.fit(grouped.data, iterations=steps, seed=1) for steps in range(150, 2000, 50))
    early = next(run for run in runs if 0 < run.groups[GROUPS[0]].trusted.mean() < 1)
    for result, is_early in ((early, True), (grouped, False)):
        own = result.groups[GROUPS[0]].presented(threshold=0)
        every = mixbn.links(own)
        doubted = every[~every["trusted"]]
        assert (0 < len(doubted) < len(every)) == is_early
        counts = int((doubted["lag"] == 0).sum()), int(doubted["lag"].sum())
        slashes = [
            sum(isinstance(shape, Line) for shape in links.heatmap(own, network).shapes())
            for network in ("contemporaneous", "temporal")
        ]
        assert slashes == [2 * counts[0], counts[1]]
        assert links.listing(own, every).count(">?<") == sum(counts)
        assert texts(drawings.figure(own)).count("?") == doubted["weight"].count()


def test_long_names_of_groups_stay_apart_in_a_table(grouped):
    found, names = mixbn.differences(grouped, *grouped.groups), Names(grouped.data)
    found = found._replace(first="treatment_condition 0", second="treatment_condition 1")
    markup = Comparison(grouped, found, names).listing(5)
    assert all(f"dition {n}</th>" in markup for n in "01")


def test_a_covariate_shows_at_the_same_time_in_a_dynamic_network():
    table = small_series(3, rows=150).set_axis(["a", "b", "dose"], axis=1)
    table["a"] += 2 * table["dose"]
    result = mixbn.fit(mixbn.read(table, covariates=["dose"]), mode="dynamic", seed=1)
    cells = [part.tip for part in figures(result)["probability-contemporaneous"]().groups()]
    assert sum(tip.startswith("dose goes with a") for tip in cells) == 1
    nodes = [part for part in drawings.figure(result).groups() if part.node is not None]
    assert [part.tip for part in nodes if part.shapes[0].radius == 0] == ["dose"]
    offered = ~np.isnan(beliefs.matrices(result.items, result.settings, ["dose"]))
    np.testing.assert_array_equal(offered, [result.matrix(lag=lag).notna() for lag in (0, 1)])


def test_the_workspace_shows_the_chosen_group_and_keeps_all_of_them(workspace, grouped):
    workspace.open({"saved.mixbn": grouped.to_bytes()})
    findings = workspace.findings
    assert workspace.network.group == GROUPS[0]
    first = findings.begin(mixbn.sufficiency)
    first.result()
    findings.choose(GROUPS[1])
    findings.rename(grouped.items[0], "Dread")
    assert workspace.network.edges.equals(grouped.groups[GROUPS[1]].edges)
    assert workspace.network.presentation.labels == {grouped.items[0]: "Dread"}
    assert findings.begin(mixbn.sufficiency) is not first
    made = {name: file.make(workspace.settled) for name, file in kinds.files(grouped).items()}
    assert b"'=1+1" in made["differences.csv"]
    assert made["coupling.csv"].decode() == mixbn.table_csv(grouped.coupling)
    workspace.start()
    assert workspace.history.runs[0].load().edges.equals(grouped.edges)


def test_a_group_column_starts_the_compilation_and_new_data_end_a_classification(
    workspace, monkeypatch
):
    asked = []
    monkeypatch.setattr(mixbn, "compile_kernels", lambda *_, coupled: asked.append(coupled))
    monkeypatch.setattr(mixbn, "classify", lambda *_, progress: wait_until(lambda: progress(0.5)))
    workspace.compile_ahead()
    workspace.change_simulation(groups=2, people=2, rows=20)
    workspace.simulate()
    workspace.compile_ahead()
    wait_until(lambda: asked == [True])
    workspace.classifying.begin(workspace.settings)
    job = workspace.classifying.cohort
    workspace.change_reading(group=None)
    assert (answer(job, wait=True), job.cancelled(), workspace.classifying.cohort) == (
        None,
        True,
        None,
    )


def test_the_gene_example_lends_its_settings_and_the_score_follows_the_mode(workspace):
    workspace.change_settings(fan_in=5)
    before = workspace.settings.to_dict()
    workspace.use_example("Simulated genes")
    assert workspace.settings.to_dict() == before | mixbn.PRESETS["ingham"]
    workspace.change_settings(mode="static")
    assert workspace.settings.score == "bge"
    workspace.use_example("Simulated cohort")
    assert workspace.settings.to_dict() == before
    assert len(workspace.data.groups) == 4


def test_thousands_of_genes_make_no_square_and_small_figures(workspace):
    values = np.random.default_rng(0).normal(size=(30, 3000))
    values[1:, 2999] = values[:-1, 1] + 0.1 * values[1:, 2999]
    table = pd.DataFrame(values).add_prefix("g").rename(columns={"g2999": GROUPS[0][:12]})
    workspace.use_data(mixbn.read(table, regulators=["g0", "g1", "g2"]))
    workspace.change_settings(**mixbn.PRESETS["ingham"])
    views = ConvergenceTab(workspace), KnowledgeTab(workspace)
    for _ in ("before the run", "after it"):
        tracemalloc.start()
        for view in views:
            view.refresh()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 4 * 3000**2
        if not workspace.run:
            workspace.start()
        result = workspace.run.wait()
    scene = genes.neighbourhood(result, GROUPS[0][:12])
    own, parent = [part for part in scene.groups() if part.key][:2]
    assert (own.key, parent.key, parent.tip) == ("gene 2999", "gene 1", "g1")
    assert parent.shapes[0].x < own.shapes[0].x
    assert GROUPS[0][:12] in ElementTree.fromstring(to_file(scene, "svg")).itertext()
    markup = report_html(result)
    assert f"g1{GROUPS[0][:12]}>99%" in Parsed(markup).text
    assert len(markup) < 100_000
    assert "traces.nc" not in kinds.files(result)
