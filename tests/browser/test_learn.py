import re

import numpy as np
import pytest
from playwright.sync_api import expect

import mixbn
from mixbn_assets.texts import LESSONS
from tests.browser import driving
from tests.helpers import small_series

pytestmark = pytest.mark.slow

_OVERFLOWING = """() => [...Bokeh.index.all_views()]
    .filter(({model, el}) => model.styles?.["grid-area"] && el.checkVisibility())
    .filter(({el}) => el.scrollHeight > el.clientHeight + 2 || el.scrollWidth > el.clientWidth + 2
        || el.getBoundingClientRect().bottom > innerHeight)
    .map(view => view.model.styles["grid-area"])"""
_ON_THE_TRACE = """step => {
    const {frame, el} = [...Bokeh.index.all_views()]
        .find(view => view.model.type == "Figure" && view.el.checkVisibility())
    const {left, top} = el.getBoundingClientRect()
    return [left + frame.x_scale.compute(step), top + frame.bbox.vcenter]
}"""


@pytest.fixture(scope="module")
def url(browser, tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "errors.txt"
    with log.open("w") as errors, driving.server(errors=errors) as url:
        yield url
    assert log.read_text() == ""


def test_a_lecture_walks_through_all_eight_on_a_projector(open_tab, url):
    tab = open_tab(f"{url}?lesson=1")
    page, titles = tab.page, iter(text.title for text in LESSONS.values())
    page.set_viewport_size({"width": 1280, "height": 720})
    tab.click("Projector")
    slider = page.get_by_role("slider")

    def concludes(words):
        expect(page.locator(".takeaway")).to_contain_text(words)
        assert page.evaluate(_OVERFLOWING) == []

    def turn(key="PageDown"):
        page.keyboard.press(key)
        expect(page.locator("h1")).to_have_text(next(titles))

    turn("ArrowLeft")
    for _ in range(4):
        tab.click("Step")
    concludes("of 5 proposals accepted")
    fifth = mixbn.teaching.walk(2).steps[4]
    tab.sees("{} moves out ÷ {} back".format(*fifth.neighbours))
    tab.sees("Accepted:" if fifth.accepted else "Rejected:")
    slider.fill("6")
    tab.click("Play")
    concludes(re.compile(r"of \d\d+ proposals"))
    tab.click("Reset")
    concludes("of 1 proposal accepted")

    turn("ArrowRight")
    tab.button("Replay").wait_for()
    concludes("With no burn-in")
    page.mouse.move(*page.evaluate(_ON_THE_TRACE, 0))
    page.mouse.down()
    page.mouse.move(*page.evaluate(_ON_THE_TRACE, 500), steps=4)
    page.mouse.up()
    expect(page.locator("output")).to_have_text("500 steps")
    concludes(f"to {mixbn.teaching.burn_in(2).mean_error(125):.3f}")

    turn()
    slider.press("End")
    concludes("After 200,000 steps")
    closing = mixbn.teaching.closing(2, [200_000])
    drawn = [y for y in tab.drawn("Scatter", "y") if len(y) == len(closing.arrows.exact)]
    assert any(np.allclose(y, closing.estimates[0].mean(axis=0), atol=1e-6) for y in drawn)

    turn()
    concludes("yet the chains differ by 1.00")
    tab.click("With tempering")
    concludes("They share the same doubt")

    turn()
    slider.press("End")
    concludes("Largest error after 100 ms")

    turn()
    concludes(re.compile(r"invents \d"))
    tab.click("Mixed")
    concludes("finds 11 of the 11 real links, and invents none")

    turn()
    concludes("0 of the 2 same-time links")
    page.get_by_role("button", name="Tired, t−1 and Tired").locator(".reach").dispatch_event(
        "click"
    )
    concludes("2 of the 2 same-time links")

    turn()
    concludes("Converged. With 7 days")
    tab.click("New data")
    slider.press("End")
    concludes("With 120 days")
    assert page.url == f"{url}?lesson=8&projector=1"
    page.reload()
    expect(tab.button("Projector")).to_have_attribute("aria-pressed", "true")


def test_the_address_of_a_lesson_leads_nobody_else_to_the_lecturer_s_data(
    tab, open_tab, url, tmp_path
):
    small_series(4, rows=77).to_csv(tmp_path / "private.csv", index=False)
    tab.upload(tmp_path / "private.csv")
    tab.sees("77 rows, 4 items")
    private = tab.page.url
    tab.open("Learn")
    tab.page.get_by_role("button", name="Flat traces").click()
    expect(tab.page).to_have_url(f"{url}?lesson=4")
    expect(tab.page.get_by_text("77 rows, 4 items").locator("visible=true")).to_have_count(0)
    tab.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.click("Copy link")
    assert tab.page.evaluate("navigator.clipboard.readText()") == tab.page.url

    # The reload leaves the workspace with no page, so only the missing key protects it.
    tab.page.reload()
    tab.wait_until_loaded()
    student = open_tab(tab.page.url)
    student.sees("Flat traces can lie")
    assert student.page.get_by_text("Upload a diary").count() == 0
    student.open("Data")
    student.sees("210 rows, 10 items")
    assert student.page.get_by_text("private.csv").count() == 0

    tab.open("Data")
    tab.sees("77 rows, 4 items")
    expect(tab.page).to_have_url(private)
    expect(tab.button("Projector")).to_have_count(0)

    tab.open("Convergence")
    tab.page.get_by_role("link", name="log posterior").click()
    glossary = tab.page.get_by_role("dialog", name="Glossary")
    expect(glossary.locator(".asked h3")).to_have_text("Log posterior (fit)")
    glossary.locator(".asked").get_by_role("link", name="prior").click()
    expect(glossary.locator(".asked")).to_contain_text("Graph prior")
    expect(glossary.locator(".asked")).to_be_in_viewport()
    tab.page.keyboard.press("Escape")
    expect(glossary).to_be_hidden()
    assert tab.page.url == private
