import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import mixbn
from tests.browser import driving
from tests.diaries import cohort
from tests.helpers import TEXTBOOK, small_series, wait_until
from tests.samplers.toy import REGISTERING

pytestmark = pytest.mark.slow

NAMES = ["<img src=x onerror=alert(1)>", "$$x$$", ":material/home:"]


def is_drawn(tab, glyph, column, values, atol=1e-6):
    drawn = [each for each in tab.drawn(glyph, column) if len(each) == len(values)]
    return any(np.allclose(each, values, atol=atol) for each in drawn)


def test_a_file_from_its_question_to_its_ledger(tab, tmp_path):
    order = ["zonked", "meh", "peppy"]
    answers = np.random.default_rng(0).integers(0, 3, (60, 3))
    clock = pd.MultiIndex.from_product([NAMES[::2], range(1, 7), range(1, 6)])
    diary = pd.DataFrame(np.array(order)[answers], clock.set_names(["id", "day", "beep"]), NAMES)
    path = tmp_path / "<b>a.csv"
    diary.drop((NAMES[0], 2, 3)).to_csv(path)
    tab.upload(path)
    tab.sees("List them from lowest to highest")
    tab.says("Waiting for your answer")
    tab.click("Cancel")
    expect(tab.row("rows read")).to_contain_text("210")
    tab.upload(path)
    for word in order:
        tab.tick(word)
    tab.sees("zonked < meh < peppy")
    tab.click("Continue")
    expect(tab.row("lag pairs used")).to_contain_text("46")
    tab.sees("59 of about 60")
    tab.choose("Whose", NAMES[0])
    own = np.delete(answers[:30], 7, axis=0).ravel() + 1
    wait_until(lambda: is_drawn(tab, "Scatter", "answer", own))
    expect(tab.page.get_by_role("columnheader", name=NAMES[2])).to_be_visible()
    tab.tick(NAMES[1])
    tab.sees("59 rows, 2 items")
    tab.choose("Person", "Not in the file")
    tab.sees("A question")
    tab.click("Cancel")
    tab.click("Static")
    expect(tab.row("rows used")).to_contain_text("59")
    assert tab.page.locator("img[src=x]").count() == 0

    with path.open("wb") as file:
        file.truncate(mixbn.MOST_BYTES + 1)
    tab.upload(path)
    tab.sees("larger than 200 MB")
    tab.faults[:] = [fault for fault in tab.faults if not fault.startswith("Upload error")]
    (tmp_path / "empty.csv").touch()
    tab.upload(tmp_path / "empty.csv")
    tab.sees("is empty.")
    tab.sees("59 rows, 2 items")


def test_simulated_data_with_knowledge_are_judged_against_their_truth(tab, tmp_path):
    made = mixbn.simulate(network="random", items=5, density=0.5, seed=3)
    a, b, c, *_ = made.table
    tab.choose("Example", "Simulate…")
    expect(tab.field("Copies")).to_be_visible()
    tab.choose("Network", "random")
    for label, value in {"Items": 5, "Density": 0.5, "Seed": "3.0"}.items():
        tab.type(label, value)
    tab.sees("Seed must be a whole number")
    tab.type("Seed", 3)
    expect(tab.page.get_by_role("alert")).to_have_count(0)
    expect(tab.field("Copies")).to_have_count(0)
    tab.click("Simulate")
    tab.sees("Simulated from a known network, with seed 3.")

    tab.open("Knowledge")
    tab.sees("The data decide every edge")
    tab.click_cell(0, 0, 1)
    expect(tab.row("required").get_by_role("cell")).to_have_text(
        [a, b, "same time", "required", "Remove"]
    )
    tab.click_cell(0, 1, 0)
    tab.sees("form a cycle")
    tab.click("Forbidden")
    tab.sees("its column to forbidden")
    tab.click_cell(1, 2, 0)
    tab.sees("in force for 2 edges")
    tab.row("required").get_by_role("button").click()
    tab.sees("in force for 1 edge.")

    tab.click("Start")
    tab.says("Converged")
    seed = int(tab.figures().split()[-1])
    result = mixbn.fit(made.table, knowledge=[(c, a, 1, "forbidden")], seed=seed)
    tab.open("Accuracy")
    made.truth.head(3).to_csv(tmp_path / "true.csv", index=False)
    for truth in (made.truth, made.truth.head(3)):
        expected = mixbn.evaluate(result.edges, truth)
        measures = expected.auroc, expected.auprc, expected.precision_at(10)
        expect(tab.row("All edges")).to_contain_text("".join(f"{x:.3f}" for x in measures))
        roc = expected.roc["true_positive_rate"].tolist()
        wait_until(lambda roc=roc: any(roc in lines for lines in tab.drawn("MultiLine", "ys")))
        tab.upload(tmp_path / "true.csv", "Upload the true network")
    tab.choose("Example", "Simulated patient")
    tab.sees("A run on these data is judged here")


def test_a_new_sampler_is_on_the_page(open_tab, tmp_path):
    small_series(3).to_csv(diary := tmp_path / "diary.csv", index=False)
    with driving.server(str(diary), "--mode", "static", prelude=REGISTERING) as url:
        tab = open_tab(url)
        tab.set_advanced()
        tab.choose("Sampler", "toy")
        tab.click("Start")
        tab.says("Converged")
        tab.open("Network")
        tab.open("Downloads")
        tab.sees("Graphs came from a toy Metropolis sampler")


def test_the_other_samplers_show_their_bias_and_refusals(tab, tmp_path):
    small_series(4, rows=50).to_csv(tmp_path / "small.csv", index=False)
    tab.upload(tmp_path / "small.csv")
    tab.sees("50 rows, 4 items")
    tab.set_advanced()
    tab.click("Thesis, order")
    expect(tab.field("Iterations")).to_have_value("5000")
    tab.click("Start")
    expect(tab.page.locator(".caution:visible", has_text="bias").first).to_be_visible()
    tab.choose("Compare", "All against exact")
    exact = mixbn.fit(
        tmp_path / "small.csv", sampler="exact", prior="uniform", fan_in=3, **TEXTBOOK
    )
    wait_until(lambda: is_drawn(tab, "Scatter", "x", exact.scores, atol=0.05))
    tab.choose("Example", "Simulated cohort")
    tab.click("Pooled")
    tab.choose("Sampler", "exact")
    tab.open("Data")
    tab.sees("A run cannot start")
    tab.click("Start")
    expect(tab.page.get_by_role("alert")).to_contain_text("there are 38")


def test_groups_and_covariates_are_chosen_on_the_data_tab(tab, tmp_path):
    frame = cohort(1, 5, 20).assign(arm=lambda f: np.array([NAMES[0], "b"] * 2 + ["c"])[f["id"]])
    frame.loc[frame["arm"] == "b", "calm"] = 1
    frame.head(85).to_csv(tmp_path / "arms.csv", index=False)
    tab.upload(tmp_path / "arms.csv")
    tab.sees("85 rows, 6 items")
    tab.choose("Group", "arm")
    expect(tab.row(NAMES[0]).first.get_by_role("cell")).to_have_text([NAMES[0], "2", "38", "2"])
    tab.sees("fewer than 10 lag pairs: 'c'")
    tab.sees("'calm' does not vary in group 'b'")
    tab.page.get_by_label("Covariates and regulators").check()
    tab.page.locator(".ticks").locator("visible=true").nth(1).get_by_role(
        "checkbox", name="tense"
    ).click()
    expect(tab.field("Covariates")).to_have_value("tense")
    tab.sees("85 rows, 5 items")
    assert tab.page.locator("img[src=x]").count() == 0


def test_genes_in_rows_with_pasted_regulators_and_resampling(tab, tmp_path):
    times = [f"{hour}h_rep{run}" for run in (1, 2) for hour in (0, 1, 2, 4, 8, 12)]
    values = np.random.default_rng(0).normal(size=(600, 12))
    pd.DataFrame(values, columns=times).add_prefix("g", axis=0).to_csv(tmp_path / "genes.csv")
    tab.upload(tmp_path / "genes.csv")
    tab.sees("The columns look like time points")
    tab.page.get_by_label("Genes in rows").check()
    tab.sees("600 items: g0, g1")
    tab.sees("The time points are uneven")
    tab.type("Resample every", 2)
    expect(tab.row("lag pairs used")).to_contain_text("12")
    tab.page.get_by_label("Covariates and regulators").check()
    tab.field("Regulators").fill("g1\nG2\n")
    tab.field("Regulators").blur()
    expect(tab.page.get_by_role("columnheader").filter(has_text="Regulator")).to_have_count(2)
    tab.type("Find an item", "g599")
    wait_until(lambda: is_drawn(tab, "Scatter", "answer", values[599, :6]))
