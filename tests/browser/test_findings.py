from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect

import mixbn
from mixbn_dashboard.content.tables import interval
from tests.browser import driving
from tests.dashboard.studies import planted
from tests.helpers import small_series, wait_until

pytestmark = pytest.mark.slow

NAMES = ["<img src=x onerror=alert(1)>", "=1+1", "cost_$_in_$", "sad"]


def node(tab, name):
    return tab.page.get_by_role("button", name=name, exact=True).locator("rect")


def place(tab, name):
    return [float(node(tab, name).get_attribute(axis)) for axis in "xy"]


def fitted(tab, path, size):
    """Fit the file on the page, and give the same result."""
    tab.upload(path)
    tab.sees(size)
    tab.click("Start")
    tab.says("Converged")
    tab.open("Network")
    return mixbn.fit(path, seed=int(tab.figures().split()[-1]))


def saved(tab):
    tab.open("Downloads")
    return mixbn.load({"saved.mixbn": Path(tab.download("Save analysis")).read_bytes()})


def test_findings_from_an_upload_to_a_report_and_a_second_run(tab, tmp_path):
    small_series(4, rows=200).set_axis(NAMES, axis=1).to_csv(tmp_path / "a.csv", index=False)
    tab.open("Network")
    tab.sees("No network yet")
    result = fitted(tab, tmp_path / "a.csv", "200 rows, 4 items")
    expect(tab.page.locator(".findings li")).to_have_text(mixbn.sentences(result))
    tab.sees(mixbn.sufficiency(result).detail)

    link = mixbn.links(result).set_index(["from", "to", "lag"]).loc["sad", "=1+1", 1]
    tab.click("Together")
    expect(node(tab, "sad")).to_have_count(1)
    tab.page.locator('[data-edge="3,1,1"] polygon').click()
    expect(tab.row("95% interval")).to_contain_text(interval(link.weight_low, link.weight_high))
    expect(tab.page.get_by_label("The data", exact=True).locator("rect")).to_have_count(199)
    before = place(tab, "sad")
    node(tab, "sad").drag_to(tab.page.get_by_label("The network", exact=True))
    wait_until(lambda: place(tab, "sad") != before)
    moved = place(tab, "sad")[1] - place(tab, "=1+1")[1]
    node(tab, "sad").click(position={"x": 6, "y": 12})
    expect(tab.field("Name shown")).to_have_value("sad")
    tab.type("Name shown", "low")
    tab.sees("Higher low predicts")
    tab.page.get_by_role("slider").press("Home")
    expect(tab.page.locator(".reach")).to_have_count(len(mixbn.links(result).dropna()))
    assert b">low</text>" in Path(tab.download("network.svg")).read_bytes()
    report = Path(tab.download("Download report")).read_text(encoding="utf-8")
    assert "Higher <b>low</b> predicts lower <b>=1+1</b>" in report

    tab.open("Heatmaps")
    tab.click("Weight")
    tab.sees("Averaged weight")
    tab.open("Strengths and loops")
    tab.sees(mixbn.loops(result.presented(labels={"sad": "low"}))["loop"][0])
    tab.open("What if")
    tab.choose("Item", "low")
    tab.sees("low is one standard deviation higher")
    tab.open("Downloads")
    tab.sees(mixbn.command(result, ["DATA.csv"]))
    tab.page.get_by_label("Include identifiers").check()
    tab.sees(mixbn.command(result))
    assert Path(tab.download("network.png")).read_bytes().startswith(b"\x89PNG")
    with Path(tab.download("Excel workbook")).open("rb") as file:
        cells = openpyxl.load_workbook(file)["items"]["B"][1:]
    assert [(c.value, c.data_type) for c in cells] == [(n, "s") for n in [*NAMES[:3], "low"]]

    tab.click("Dynamic")
    tab.says("Out of date (converged)")
    tab.click("Start")
    tab.says("Converged")
    tab.page.reload()
    tab.wait_until_loaded()
    tab.open("Network")
    tab.open("Compare runs")
    expect(tab.row("low → =1+1")).to_contain_text("present")
    expect(tab.row("contemporaneous").first).to_contain_text("not in it")
    tab.open("Findings")
    # A single network is drawn under its title.
    assert place(tab, "low")[1] - place(tab, "=1+1")[1] == pytest.approx(moved, abs=0.2)
    presentation = saved(tab).presentation
    assert (presentation.labels, presentation.threshold) == ({"sad": "low"}, 0)
    assert tab.page.locator("img[src=x]").count() == 0


def test_a_cohort_s_networks_stand_side_by_side_and_move_as_one(tab, tmp_path):
    planted(-1).to_csv(tmp_path / "a.csv", index=False)
    result = fitted(tab, tmp_path / "a.csv", "960 rows, 4 items")
    tab.sees(mixbn.sentences(result, network="between")[0])
    between, copies = tab.page.locator('svg[aria-label="Between people"]'), node(tab, "b")

    def places():
        return {(box.get_attribute("x"), box.get_attribute("y")) for box in copies.all()}

    expect(copies).to_have_count(3)
    [before] = places()
    copies.last.drag_to(between, target_position={"x": 110, "y": 110})
    wait_until(lambda: before not in places())
    assert len(places()) == 1
    link = mixbn.links(result, "between").iloc[0]
    between.locator("[data-edge] .reach").last.dispatch_event("pointerdown")
    expect(tab.row("95% interval")).to_contain_text(interval(link.weight_low, link.weight_high))
    expect(tab.page.get_by_label("The data", exact=True).locator("rect")).to_have_count(24)
    assert b"Between people" in Path(tab.download("network-between.svg")).read_bytes()
    tab.click("Fitted graph")
    tab.sees(mixbn.FITTED_GRAPH)
    tab.sees("Click a link or an item")

    tab.open("Links")
    tab.sees("Likeliest")
    tab.click("Between people")
    expect(tab.page.locator("td .badge.present:visible")).to_have_count(1)
    tab.open("Strengths and loops")
    tab.sees("{low:.2f} to {high:.2f}".format(**mixbn.connectivity(result).iloc[-1]))
    tab.sees("{low:.2f} to {high:.2f}".format(**mixbn.predictability(result).iloc[-1]))


def test_checks_show_progress_can_be_cancelled_and_join_the_report(open_tab, tmp_path):
    table, gate = tmp_path / "a.csv", tmp_path / "gate"
    small_series(3, rows=120).to_csv(table, index=False)
    prelude = f"""
import functools, pathlib, time, mixbn
check = mixbn.sensitivity
@functools.wraps(check)
def held_up(result, progress):
    while not pathlib.Path({str(gate)!r}).exists():
        progress(0.25)
        time.sleep(0.05)
    return check(result, progress)
mixbn.sensitivity = held_up
"""
    result = mixbn.fit(table, seed=1)
    result.save(tmp_path / "a.mixbn")
    with driving.server(str(tmp_path / "a.mixbn"), prelude=prelude) as url:
        tab = open_tab(url)
        tab.open("Network")
        tab.open("Trust")
        tab.click("Check the sensitivity")
        tab.click("Check the forecasts")
        forecast = mixbn.forecast_check(result).headline
        tab.sees(forecast)
        expect(tab.page.locator("progress:visible")).to_have_attribute("value", "0.25")
        tab.click("Cancel")
        expect(tab.button("Check the sensitivity")).to_be_visible()
        gate.touch()
        tab.click("Check the sensitivity")
        check = mixbn.sensitivity(result)
        expect(tab.page.locator(".badge.holds")).to_have_count(sum(check.table["holds"]))
        tab.sees(check.headline)
        tab.click("Check the stability")
        stability = mixbn.stability(result).headline
        tab.sees(stability)
        report = Path(tab.download("Download report")).read_text(encoding="utf-8")
        assert forecast in report
        assert stability in report
        assert check.headline in report
        tab.page.close()
