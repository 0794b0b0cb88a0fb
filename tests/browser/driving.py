"""Starts the real server and drives it in Chromium, for the tests and the benchmarks."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)
_NAMES = ("chromium", "chromium-browser", "google-chrome")
_SOURCES = """([type, column]) => [...Bokeh.documents[0].all_models]
    .filter(model => model.type == "GlyphRenderer" && model.glyph.type == type)
    .filter(model => column in model.data_source.data)
    .map(model => [...model.data_source.data[column]].map(v => v.length ? [...v] : v))"""

_CELL = """([lag, row, column]) => {
    const plots = [...Bokeh.index.all_views()]
        .filter(view => view.model.type == "Figure" && view.el.checkVisibility())
    if (!plots[lag]?.is_idle) return null
    const {frame, model, el} = plots[lag], {left, top} = el.getBoundingClientRect()
    const y = frame.y_scale.compute(model.y_range.end - row - 0.5)
    return [left + frame.x_scale.compute(column + 0.5), top + y]
}"""


@contextlib.contextmanager
def server(*arguments, prelude="", errors=None):
    """Yields the address of `mixbn serve`. `prelude` is Python to run in its process first.

    `errors` is an open file for what it logs.
    """
    program = f"{prelude}\nfrom mixbn_dashboard.cli import main\nmain()"
    command = [sys.executable, "-c", program, "serve", "--no-browser", "--port", "0", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as process:
        try:
            yield process.stdout.readline().split()[3]
        finally:
            process.terminate()


@contextlib.contextmanager
def chromium():
    """Yields a browser: $CHROMIUM, one on the PATH, or Playwright's own. None if there is none."""
    with sync_playwright() as playwright:
        found = [os.environ.get("CHROMIUM"), *map(shutil.which, _NAMES)]
        path = next(filter(None, found), playwright.chromium.executable_path)
        if not Path(path).exists():
            yield None
            return
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
        with playwright.chromium.launch(executable_path=path, args=flags) as browser:
            yield browser


class Tab:
    """One browser tab. It collects script errors and requests to other hosts in `faults`."""

    def __init__(self, context, url):
        self.page, self.faults = context.new_page(), []
        self.page.set_default_timeout(PATIENCE_MS)
        own = (url.split("?")[0], "data:", "blob:")
        self.page.on("request", lambda r: r.url.startswith(own) or self.faults.append(r.url))
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        self.page.on("console", lambda m: m.type == "error" and self.faults.append(m.text))
        self.page.on("dialog", lambda dialog: self.faults.append(f"dialog {dialog.message}"))
        self.page.goto(url)
        self.wait_until_loaded()

    def wait_until_loaded(self):
        self.page.wait_for_url(re.compile("[?&](workspace|lesson)="))
        self.button("Projector" if "lesson=" in self.page.url else "Start").wait_for()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True).locator("visible=true")

    def click(self, name):
        self.button(name).click()

    def open(self, tab):
        self.page.get_by_role("tab", name=tab, exact=True).click()

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=re.compile(f"^{label}")).click()
        self.page.locator("li.MuiButtonBase-root").get_by_text(option, exact=True).click()

    def field(self, label):
        return self.page.get_by_role("textbox", name=re.compile(f"^{label}")).first

    def type(self, label, text):
        self.field(label).fill(str(text))
        self.field(label).press("Enter")

    def set_advanced(self, **values):
        self.page.get_by_label("Advanced settings").check()
        for label, text in values.items():
            self.type(label, text)

    def upload(self, path, button="Upload a diary"):
        self.page.locator("label", has_text=button).locator("input").set_input_files(path)

    def tick(self, name):
        self.page.get_by_role("checkbox", name=name, exact=True).locator("visible=true").click()

    def row(self, text):
        return self.page.get_by_role("row").filter(has_text=text).locator("visible=true")

    def click_cell(self, lag, row, column):
        """Click a cell of a visible heatmap, counted from the top left."""
        spot = self.page.wait_for_function(_CELL, arg=[lag, row, column])
        self.page.mouse.click(*spot.json_value())

    def download(self, name):
        with self.page.expect_download() as download:
            self.click(name)
        return download.value.path()

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    def says(self, headline):
        expect(self.page.locator(".status .headline")).to_have_text(headline)

    def figures(self):
        return self.page.locator(".status .figures").inner_text()

    def drawn(self, glyph, column):
        """One column of the data behind every glyph of a kind, as the browser has it."""
        return self.page.evaluate(_SOURCES, [glyph, column])
