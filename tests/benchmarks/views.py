"""How fast the Network tab answers, with 38 items: python -m tests.benchmarks.views"""

import statistics
import sys
import time
from collections import defaultdict

from tests.browser import driving

# The browser's own time, from the end of a click to the repaint that shows the answer.
_WATCH = """(wanted) => {
    const has = root => [...root.querySelectorAll("*")].some(element =>
        element.matches(wanted) && element.checkVisibility() ||
        element.shadowRoot && has(element.shadowRoot))
    window.answered = new Promise(done => document.addEventListener("pointerup", () => {
        const clicked = performance.now()
        const look = () => has(document)
            ? requestAnimationFrame(() => setTimeout(() => done(performance.now() - clicked)))
            : setTimeout(look, 20)
        look()
    }, {once: true, capture: true}))
}"""
_READING_MILLISECONDS = 1000
_NETWORK = 'svg[aria-label="The network"]'


def changes(tab):
    """Each change of view: its name, what to click, and a selector for its answer."""
    tabs = lambda name: tab.page.get_by_role("tab", name=name)  # noqa: E731
    yield "open Network", tabs("Network"), _NETWORK
    tab.sees("found 4 times in 5")
    yield "same-time links", tab.button("Same time"), f'{_NETWORK}:not(:has([data-edge$=",1"]))'
    yield "click an item", tab.page.locator("[data-node]").first, 'svg[aria-label="The data"]'
    yield "open Heatmaps", tabs("Heatmaps"), 'svg[aria-label="Next prompt"]'
    yield "weights", tab.button("Weight"), '.pair rect[fill="#e0533d"]'
    yield "open Links", tabs("Links"), "td .badge"
    yield "open Strengths", tabs("Strengths"), 'svg[aria-label="Strengths"]'
    yield "open What if", tabs("What if"), 'svg[aria-label="What if"]'
    yield "back to Findings", tabs("Findings"), _NETWORK


def one_visit(window, url):
    tab = driving.Tab(window, url)
    tab.choose("Example", "Simulated cohort")
    tab.sees("38 items")
    tab.click("Start")
    tab.says("Converged")
    tab.page.wait_for_timeout(_READING_MILLISECONDS)
    for name, control, answer in changes(tab):
        tab.page.wait_for_timeout(500)
        tab.page.evaluate(_WATCH, answer)
        control.click()
        yield name, tab.page.evaluate("answered") / 1000
    for name, button in {"report": "Download report", "network as PDF": "network.pdf"}.items():
        started = time.perf_counter()
        tab.download(button)
        yield name, time.perf_counter() - started
    tab.page.close()


def main():
    print(f"Python {sys.version.split()[0]}; seconds, as the median and range of 3 visits")
    seconds = defaultdict(list)
    with driving.chromium() as browser, driving.server("--pooling", "pooled") as url:
        window = browser.new_context(viewport={"width": 1440, "height": 900})
        for _ in range(3):
            for name, taken in one_visit(window, url):
                seconds[name].append(taken)
    for name, values in seconds.items():
        print(f"{name}: {statistics.median(values):.2f} ({min(values):.2f} to {max(values):.2f})")


if __name__ == "__main__":
    main()
