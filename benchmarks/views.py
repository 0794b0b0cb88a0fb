"""Seconds for every feature through the page, at usual and tenfold sizes.

python -m benchmarks.views [SIZE...] [--seed N] [--screenshots FOLDER]

The diaries are those of features.py. A gene table has 100 targets for each of their items, and two
rows for each day. A first, small visit is not counted.
"""

import argparse
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.features import SIZES, simulated_cohort, simulated_patient
from tests.browser import driving
from tests.samplers.nodewise.cases import genes

# The browser's own time, from a click or an upload to the repaint that shows the answer.
_WATCH = """([selector, text]) => {
    const fits = element => element.checkVisibility() && element.textContent.includes(text)
    const has = root => [...root.querySelectorAll(selector)].some(fits) ||
        [...root.querySelectorAll("div")].some(host => host.shadowRoot && has(host.shadowRoot))
    window.answered = new Promise((done, fail) => {
        const listening = new AbortController()
        const begin = () => {
            listening.abort()
            const began = performance.now()
            const look = () => has(document)
                ? requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)))
                : performance.now() - began > 120_000 ? fail(selector) : setTimeout(look, 25)
            look()
        }
        for (const type of ["pointerup", "input"])
            addEventListener(type, begin, {capture: true, signal: listening.signal})
    })
}"""
_READING_MILLISECONDS = 1000
_REGULATORS = 23


def _figure(title):
    return f'svg[aria-label="{title}"]'


class Visit:
    def __init__(self, tab, screenshots):
        self.tab, self.seconds, self._screenshots = tab, {}, screenshots

    def time(self, name, act, selector, text=""):
        page = self.tab.page
        page.wait_for_timeout(_READING_MILLISECONDS)
        page.evaluate(_WATCH, [selector, text])
        act()
        self.seconds[name] = page.evaluate("answered") / 1000
        if self._screenshots:
            page.screenshot(path=f"{self._screenshots} {name.replace(':', ',')}.png")

    def open(self, name, selector, text="", prefix=""):
        self.time(f"{prefix}open {name}", lambda: self.tab.open(name), selector, text)

    def press(self, name, selector, text="", prefix=""):
        self.time(prefix + name, lambda: self.tab.click(name), selector, text)

    def download(self, name, button):
        """By this program's clock, as the page does not see the file arrive."""
        self.tab.button(button).wait_for()
        started = time.perf_counter()
        self.tab.download(button)
        self.seconds[name] = time.perf_counter() - started


def with_a_patient(visit, path):
    tab, network = visit.tab, _figure("The network")
    visit.time("upload, to the ledger", lambda: tab.upload(path), "td", "lag pairs used")
    visit.open("Knowledge", ".heading", "What is set")
    visit.press("Start", ".headline", "Converged")
    visit.open("Network", network)
    tab.sees("4 times in 5")
    visit.press("Contemporaneous", f'{network}:not(:has([data-edge$=",1"]))')
    visit.time("click an item", tab.page.locator("[data-node]").last.click, _figure("The data"))
    visit.open("Heatmaps", _figure("Temporal"))
    visit.press("Weight", "figure text", "Averaged weight")
    visit.open("Links", "td .badge")
    visit.open("Strengths and loops", _figure("Strengths"))
    visit.open("What if", _figure("What if"))
    visit.open("Trust", "th", "Observations")
    visit.press("Check the forecasts", "th", "Forecast error")
    visit.press("Check the sensitivity", ".note", "Reruns:")
    visit.press("Check the stability", "th", "Survives")
    tab.open("Accuracy")
    upload = lambda: tab.upload(path.with_suffix(".truth.csv"), "Upload the true network")  # noqa: E731
    visit.time("upload a truth, to its accuracy", upload, "th", "AUROC")
    tab.open("Network")
    visit.open("Downloads", "pre", "mixbn fit")
    visit.download("report", "Download report")
    visit.download("network as PDF", "network.pdf")
    visit.download("heatmap as PNG", "probability-contemporaneous.png")
    visit.download("workbook", "Excel workbook")
    visit.download("save", "Save analysis")
    tab.click("Static")
    tab.says("Out of date (converged)")
    tab.click("Start")
    tab.says("Converged")
    tab.open("Network")
    visit.open("Compare runs", _figure("Agreement"))


def with_a_cohort(visit, path):
    tab, cohort = visit.tab, {"prefix": "cohort: "}
    visit.time("cohort: upload", lambda: tab.upload(path), "td", "lag pairs used")
    tab.choose("Group", "group")
    tab.says("Ready")
    tab.sees("Coupled")
    tab.open("Groups")
    visit.press("Start", ".headline", "Converged", **cohort)
    visit.open("Networks", _figure("The groups' networks"), **cohort)
    visit.open("Heatmaps", _figure("Temporal"), **cohort)
    visit.open("Hypernetwork", _figure("The hypernetwork's arrows"), **cohort)
    visit.open("Differences", _figure("Links in one group only"), **cohort)
    tab.open("Classification")
    visit.press("Classify everyone", _figure("Confusion matrices"), **cohort)
    visit.download("cohort: report", "Download report")


def with_genes(visit, path, regulators):
    tab, named = visit.tab, {"prefix": "genes: "}
    tab.set_advanced()
    tab.click("Genes (Ingham)")
    visit.time("genes: upload", lambda: tab.upload(path), "td", "lag pairs used")
    tab.page.get_by_label("Covariates and regulators").check()
    tab.field("Regulators").fill(",".join(regulators))
    tab.field("Regulators").blur()
    tab.page.get_by_role("columnheader").filter(has_text="Regulator").first.wait_for()
    visit.press("Start", ".headline", "Solved exactly", **named)
    visit.open("Network", _figure("The neighbourhood"), **named)
    visit.open("Regulators", _figure("Regulators"), **named)
    visit.download("genes: report", "Download report")


def measure(browser, url, size, seed, folder, screenshots=None):
    simulated_patient(**size, seed=seed).save(folder / "patient.csv")
    simulated_cohort(**size, seed=seed).save(folder / "cohort.csv")
    genome = genes(100 * size["items"], rows=2 * size["days"], regulators=_REGULATORS)
    genome.round(3).to_csv(folder / "genes.csv", index=False)
    jobs = {
        "patient.csv": with_a_patient,
        "cohort.csv": with_a_cohort,
        "genes.csv": partial(with_genes, regulators=genome.columns[:_REGULATORS]),
    }
    seconds = {}
    for name, job in jobs.items():
        with browser.new_context(viewport={"width": 1440, "height": 900}) as window:
            visit = Visit(driving.Tab(window, url), screenshots)
            visit.tab.says("Ready")
            job(visit, folder / name)
        assert not visit.tab.faults, visit.tab.faults
        seconds |= visit.seconds
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=list(SIZES))
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--screenshots", type=Path)
    options, columns = parser.parse_args(), {}
    with (
        tempfile.TemporaryDirectory() as folder,
        driving.chromium() as browser,
        driving.server("--seed", str(options.seed)) as url,
    ):
        measure(browser, url, {"items": 6, "days": 14}, 0, Path(folder))
        for name in options.sizes:
            shots = options.screenshots and options.screenshots / name
            columns[name] = measure(browser, url, SIZES[name], options.seed, Path(folder), shots)
            print(name, columns[name], file=sys.stderr)
    print(pd.DataFrame(columns).round(2).to_string())


if __name__ == "__main__":
    main()
