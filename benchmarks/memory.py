"""Memory of the server and the browser, over one long run and over many short ones.

python -m benchmarks.memory [--minutes 30] [--runs 100]

The runs are on the example, and never stop by themselves.
"""

import argparse
import contextlib

import psutil
from playwright.sync_api import expect

from tests.browser import driving

_READINGS = 10
_SWEEP_MILLISECONDS = 33_000
"""Bokeh lets go of the parts that have left the page after 30 s without a change."""
_SAMPLING = "Converged, still sampling"


@contextlib.contextmanager
def watched_page(browser):
    """Yields a tab, and a function that prints the memory in use."""
    with (
        driving.server("--tolerance", "0", "--threads", "1") as url,
        browser.new_context(viewport={"width": 1440, "height": 900}) as window,
    ):
        [server] = (child for child in psutil.Process().children() if "serve" in child.cmdline())
        tab = driving.Tab(window, url)
        tools = window.new_cdp_session(tab.page)

        def report(when):
            tools.send("HeapProfiler.collectGarbage")
            heap, nodes = tools.send("Runtime.getHeapUsage"), tools.send("Memory.getDOMCounters")
            print(
                f"{when}: server {server.memory_info().rss / 2**20:.0f} MB, "
                f"page {heap['usedSize'] / 2**20:.0f} MB and {nodes['nodes']:,} nodes",
                flush=True,
            )

        tab.says("Ready")
        yield tab, report
        assert not tab.faults, tab.faults


def one_long_run(tab, report, minutes):
    tab.click("Start")
    for reading in range(1, _READINGS + 1):
        tab.page.wait_for_timeout(60_000 * minutes / _READINGS)
        tab.says(_SAMPLING)
        report(f"{minutes * reading / _READINGS:g} minutes, {tab.figures()}")


def many_runs(tab, report, runs):
    """The findings of each are drawn, and it joins the earlier runs."""
    for run in range(1, runs + 1):
        tab.click("Start")
        tab.says(_SAMPLING)
        tab.click("Stop")
        expect(tab.button("Run longer")).to_be_enabled()
        tab.open("Network")
        tab.sees("4 times in 5")
        if run in (1, runs // 10, runs // 2, runs):
            tab.page.wait_for_timeout(_SWEEP_MILLISECONDS)
            report(f"{run} runs")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--runs", type=int, default=100)
    options = parser.parse_args()
    with driving.chromium() as browser:
        for use, amount in ((many_runs, options.runs), (one_long_run, options.minutes)):
            if amount:
                with watched_page(browser) as (tab, report):
                    use(tab, report, amount)


if __name__ == "__main__":
    main()
