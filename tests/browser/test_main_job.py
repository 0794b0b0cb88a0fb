import re
import socket
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import mixbn
from mixbn_assets.examples import EXAMPLES
from tests.browser import driving
from tests.helpers import small_series, wait_until

pytestmark = pytest.mark.slow

PATIENT = EXAMPLES["Simulated patient"].path


def steps(tab):
    return int(re.search(r"([\d,]+) steps", tab.figures())[1].replace(",", ""))


def test_one_click_shows_the_engine_s_result_on_one_screen(tab):
    tab.sees("A simulated patient")
    tab.click("Start")
    tab.says("Converged")
    result = mixbn.fit(PATIENT, seed=int(tab.figures().split()[-1]))
    images = sorted((np.reshape(image, (10, 10))[::-1] for [image] in tab.drawn("Image", "image")),
                    key=lambda image: not np.isnan(image[0, 0]))  # fmt: skip
    for lag, image in enumerate(images):
        np.testing.assert_allclose(image, result.matrix(lag=lag), atol=1e-6)
    assert any(np.allclose(x, result.chain_scores[0], atol=1e-6) for x in tab.drawn("Scatter", "x"))
    traces = [lines for lines in tab.drawn("MultiLine", "ys") if len(lines) == 4]
    assert sorted(lines[0][0] for lines in traces) == [
        pytest.approx(values[0, 0]) for values in result.traces.values.values()
    ]
    for figure in tab.page.locator(".bk-Figure").all():
        box = figure.bounding_box()
        assert box["height"] > 50
        assert box["y"] + box["height"] <= 900


def test_pause_resume_reload_stop_and_run_longer(tab):
    tab.set_advanced(Tolerance=0.0001)
    tab.click("Start")
    tab.says("Sampling")
    tab.click("Pause")
    tab.says("Paused")
    paused = tab.figures()
    tab.page.reload()
    tab.wait_until_loaded()
    tab.says("Paused")
    assert tab.figures() == paused
    before = steps(tab)
    tab.click("Resume")
    wait_until(lambda: steps(tab) > before)
    tab.click("Stop")
    tab.says("Not converged")
    tab.sees("The chains differ most on")
    before = steps(tab)
    tab.click("Run longer")
    wait_until(lambda: steps(tab) > before)
    tab.click("Stop")


def test_changed_settings_mark_the_results_until_the_next_start(tab):
    tab.click("Start")
    tab.says("Converged")
    tab.click("Dynamic")
    tab.page.get_by_label("Self-loops").uncheck()
    tab.says("Out of date (converged)")
    tab.click("Start")
    tab.says("Converged")
    tab.open("Network")
    tab.open("Downloads")
    edges = pd.read_csv(tab.download("Edge table"))
    assert len(edges) == 90
    assert set(edges["lag"]) == {1}


def test_tabs_do_not_share_data_even_through_a_copied_address(tab, open_tab, url, tmp_path):
    small_series(4, rows=77).to_csv(tmp_path / "private.csv", index=False)
    tab.upload(tmp_path / "private.csv")
    tab.sees("77 rows, 4 items")
    for address in (url, tab.page.url):
        other = open_tab(address)
        wait_until(
            lambda other=other: other.page.wait_for_timeout(50) or other.page.url != tab.page.url
        )
        other.wait_until_loaded()
        other.sees("210 rows, 10 items")
        assert other.page.get_by_text("private.csv").count() == 0
    tab.sees("private.csv")


def test_bad_input_gives_one_message_and_loses_nothing(tab, tmp_path):
    tab.click("Start")
    tab.says("Converged")
    figures, alert = tab.figures(), tab.page.get_by_role("alert")
    (tmp_path / "header.csv").write_text("id,sad,tired\n")
    tab.upload(tmp_path / "header.csv")
    expect(alert).to_contain_text("header.csv")
    tab.upload({"name": "nothing.csv", "mimeType": "text/csv", "buffer": b""})
    expect(alert).to_contain_text("is empty")
    tab.set_advanced(Chains="many")
    expect(alert).to_contain_text("Chains must be a whole number")
    expect(tab.field("Chains")).to_have_value("4")
    tab.says("Converged")
    tab.sees("210 rows, 10 items")
    assert tab.figures() == figures


def test_names_stay_text(tab, tmp_path):
    names = ["<img src=x onerror=alert(1)>", "=1+1", "$$x^2$$", "{0} @x"]
    small_series(4, rows=200).set_axis(names, axis=1).to_csv(tmp_path / "<b>a.csv", index=False)
    tab.upload(tmp_path / "<b>a.csv")
    tab.sees("200 rows, 4 items")
    tab.sees("<b>a.csv")
    tab.set_advanced(Iterations=50)
    tab.click("Start")
    tab.says("Not converged")
    box = tab.page.locator(".bk-Figure").locator("visible=true").last.bounding_box()
    sentence = tab.page.get_by_text(f"graph links {names[0]} to")
    for nudge in range(100):
        tab.page.mouse.move(box["x"] + box["width"] * 0.6 + nudge % 2, box["y"] + 30)
        tab.page.wait_for_timeout(100)
        if sentence.count():
            break
    assert sentence.count()
    tab.open("Network")
    tab.open("Links")
    expect(tab.page.get_by_role("cell", name=names[0]).first).to_be_visible()
    assert tab.page.locator("img[src=x]").count() == 0


def test_a_saved_analysis_opens_and_runs_longer(tab, open_tab, url, tmp_path):
    tab.click("Start")
    tab.says("Converged")
    tab.open("Network")
    tab.open("Downloads")
    saved = tmp_path / "patient.mixbn"
    saved.write_bytes(Path(tab.download("Save analysis")).read_bytes())
    other = open_tab(url)
    other.upload(saved)
    other.says("Converged")
    assert other.figures() == tab.figures()
    other.click("Run longer")
    wait_until(lambda: steps(other) > steps(tab))


def test_no_edit_is_lost_behind_a_slow_frame_or_tab(open_tab):
    prelude = """
import time
from mixbn_dashboard.views.status import StatusStrip
refresh = StatusStrip.refresh
StatusStrip.refresh = lambda strip: time.sleep(0.4) or refresh(strip)
"""
    with driving.server(prelude=prelude) as url:
        tab = open_tab(url)
        for name, mode in (("Accuracy", "dynamic"), ("Groups", "static"), ("Accuracy", "mixed")):
            tab.open(name)
            tab.click(mode.title())
            tab.sees(mixbn.MODES[mode].summary)


def test_the_page_works_while_compiling_and_shows_a_failure(open_tab, tmp_path):
    gate = tmp_path / "compiled"
    prelude = f"""
import pathlib, time
from mixbn.samplers.auto import AutoSampler
advance = AutoSampler.advance
def slow_then_failing(sampler, state, rng, first, graphs):
    while not pathlib.Path({str(gate)!r}).exists():
        time.sleep(0.05)
    if first > 500:
        raise MemoryError("no room")
    advance(sampler, state, rng, first, graphs)
AutoSampler.advance = slow_then_failing
"""
    with driving.server(str(PATIENT), "--tolerance", "0.001", prelude=prelude) as url:
        tab = open_tab(url)
        tab.says("Preparing the sampler")
        tab.click("Static")
        tab.sees("What goes together at the same moment.")
        tab.click("Start")
        expect(tab.button("Stop")).to_be_enabled()
        gate.touch()
        tab.says("The run failed")
        tab.sees("MemoryError: no room")
        assert np.nanmax(tab.drawn("Image", "image")) > 0.9
        tab.page.close()


def test_the_server_is_for_this_computer_alone(url):
    with urllib.request.urlopen(url) as response:
        assert response.headers["Content-Security-Policy"].startswith("default-src 'self'")
    # A server on every interface would answer at this other loopback address too.
    with pytest.raises(OSError):  # noqa: PT011 (refused or unreachable, by platform)
        socket.create_connection(("127.0.0.2", urlsplit(url).port), timeout=2)
