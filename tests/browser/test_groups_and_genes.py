from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

import mixbn
from mixbn_assets.examples import EXAMPLES
from tests.browser.test_data_and_methods import is_drawn
from tests.dashboard.studies import GROUPS, cohort
from tests.helpers import wait_until

pytestmark = pytest.mark.slow


def test_groups_from_an_upload_to_their_differences_and_a_new_patient(tab, tmp_path):
    table, truth = cohort(groups=5, people=6, days=30)
    table.to_csv(tmp_path / "cohort.csv", index=False)
    truth.to_csv(tmp_path / "truth.csv", index=False)
    table.head(30).drop(columns="group").assign(id="Newcomer").to_csv(
        tmp_path / "new.csv", index=False
    )
    tab.open("Groups")
    tab.sees("These data have no groups")
    expect(tab.button("Coupled")).to_have_count(0)
    tab.upload(tmp_path / "cohort.csv")
    tab.sees("900 rows, 4 items")
    tab.choose("Group", "group")
    tab.sees("which borrows from the others")
    tab.open("Groups")
    tab.sees("No networks yet")
    tab.click("Start")
    tab.says("Converged")
    result = mixbn.fit(mixbn.read(table, group="group"), seed=int(tab.figures().split()[-1]))
    last = result.groups["e"]

    tab.click("Next")
    tab.sees("Groups 2 to 5 of 5")
    wait_until(lambda: is_drawn(tab, "Scatter", "x", last.chain_scores[:2].mean(axis=0)))
    beta = "e: {:.2f} (95% interval {:.2f} to {:.2f})".format(*result.coupling.iloc[-1, 1:])
    expect(tab.page.get_by_label(beta)).to_be_visible()
    tab.open("Networks")
    expect(tab.page.get_by_label("The groups' networks")).to_contain_text(GROUPS[2])
    assert Path(tab.download("networks.pdf")).read_bytes().startswith(b"%PDF")
    tab.open("Differences")
    tab.choose("Second group", "d")
    found = mixbn.differences(result, GROUPS[0], "d")
    tab.sees(found.sentences[0])
    expect(tab.page.locator(".badge.differs")).to_have_count(
        sum(found.table["differs"]) + sum(found.connectivity["differs"])
    )
    tab.open("Classification")
    tab.click("Classify everyone")
    tab.upload(tmp_path / "new.csv", "Upload a new patient")
    expect(tab.row("Newcomer")).to_have_count(3)
    classified = pd.read_csv(tab.download("Classification table")).query("mode == 'mixed'")
    errors = (classified["group"] != classified["predicted"]).sum()
    expect(tab.row("All").get_by_role("cell").last).to_contain_text(f"{errors} of 30")
    report = Path(tab.download("Download report")).read_text(encoding="utf-8")
    assert f"{errors} of 30" in report
    assert "Private" not in report

    tab.open("Network")
    expect(tab.page.locator(".findings li:visible")).to_have_text(mixbn.sentences(last))
    tab.open("Accuracy")
    tab.upload(tmp_path / "truth.csv", "Upload the true network")
    tab.page.get_by_role("combobox", name="Shown group").click()
    tab.page.get_by_placeholder("Search").locator("visible=true").fill("cost")
    expect(tab.page.locator("li.MuiButtonBase-root").filter(has_text="=1+1")).to_have_count(0)
    tab.page.locator("li.MuiButtonBase-root").get_by_text(GROUPS[2]).click()
    judged = mixbn.evaluate(result.groups[GROUPS[2]], truth)
    expect(tab.row("All edges")).to_contain_text(f"{judged.auroc:.3f}{judged.auprc:.3f}")
    assert tab.page.locator("img[src=x]").count() == 0


def test_genes_are_searched_and_followed_and_judged_without_lags(tab, tmp_path):
    example = EXAMPLES["Simulated genes"]
    result = mixbn.fit(example.path, **mixbn.PRESETS["ingham"])
    truth = pd.read_csv(example.truth_path).query("`from` != to")[["from", "to"]]
    truth.to_csv(tmp_path / "truth.csv", index=False)
    tab.upload(example.path)
    tab.sees("100 rows, 40 items")
    tab.set_advanced()
    tab.click("Genes (Ingham)")
    expect(tab.field("Fan-in")).to_have_value("3")
    tab.click("Start")
    tab.says("Solved exactly")
    tab.sees("40 of 40 targets are done")
    expect(tab.button("Run longer")).to_be_disabled()
    tab.open("Network")
    name, edge = tab.page.locator(".gene-name"), result.strongest(1).iloc[0]
    expect(name).to_have_text(edge["from"])
    tab.page.get_by_label("The neighbourhood").get_by_label(edge["to"], exact=True).first.click()
    expect(name).to_have_text(edge["to"])
    tab.field("Find a gene").fill("E4")
    tab.page.locator(".found").get_by_role("button", name="gene40").click()
    expect(name).to_have_text("gene40")
    tab.open("Regulators")
    tab.sees("Above 50%")
    expect(name).to_be_hidden()
    tab.click(result.regulators["regulator"][0])
    expect(name.locator("visible=true")).to_have_text(result.regulators["regulator"][0])
    tab.open("Accuracy")
    tab.upload(tmp_path / "truth.csv", "Upload the true network")
    judged = mixbn.evaluate(result.edges.query("`from` != to"), truth.assign(lag=1))
    expect(tab.row("All edges")).to_contain_text(f"{judged.auroc:.3f}{judged.auprc:.3f}")

    tab.choose("Sampler", "structure")
    tab.click("Start")
    tab.says("Converged")
    chains = mixbn.fit(
        example.path, result.settings, sampler="structure", seed=int(tab.figures().split()[-1])
    )
    wait_until(lambda: any(max(xs, default=0) > 0.9 for xs in tab.drawn("Scatter", "x")))
    tab.sees(f"{max(chains.verdict.r_hat.values()):.3f}")
