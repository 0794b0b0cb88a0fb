"""How the live page responds, with 38 items and 4 chains: python -m benchmarks.page"""

import os
import statistics
import sys
import tempfile
import time

from tests.browser import driving

# All times are the browser's own: from a click to the repaint that follows the answer.
_WATCH = """() => {
    window.frames_at = []; window.headlines = []; window.clicks = []
    document.addEventListener("click", () => clicks.push(performance.now()), true)
    const models = [...Bokeh.documents[0].all_models]
    const painted = (record) => requestAnimationFrame(() => setTimeout(record))
    const image = models.find(m => m.type == "GlyphRenderer" && m.glyph.type == "Image")
    let waiting = false
    image.data_source.properties.data.change.connect(() => {
        if (waiting || !image.data_source.data.image[0].some(score => score > 0)) return
        waiting = true
        painted(() => { frames_at.push(performance.now()); waiting = false })
    })
    const strip = models.find(m => m.text?.includes?.("headline"))
    strip.properties.text.change.connect(() => {
        const text = strip.text
        painted(() => headlines.push([performance.now(), text]))
    })
}"""


def start_up(browser):
    """Seconds from the command to a usable page, and to a ready sampler."""
    started = time.perf_counter()
    with driving.server() as url, browser.new_context() as window:
        tab = driving.Tab(window, url)
        usable = time.perf_counter() - started
        tab.says("Ready")
        return usable, time.perf_counter() - started


def live_run(window, url):
    tab = driving.Tab(window, url)
    tab.choose("Example", "Simulated cohort")
    tab.sees("38 items")
    tab.says("Ready")
    tab.page.evaluate(_WATCH)
    tab.click("Start")
    tab.page.wait_for_timeout(4000)
    tab.click("Stop")
    tab.says("Not converged")
    tab.page.wait_for_timeout(300)
    frames, headlines, (start, stop) = tab.page.evaluate("[frames_at, headlines, clicks]")
    tab.page.close()
    live = [at for at in frames if at < stop]
    stopped = next(at for at, text in headlines if "Not converged" in text)
    return (
        (live[0] - start) / 1000,
        1000 * (len(live) - 1) / (live[-1] - live[0]),
        (stopped - stop) / 1000,
    )


def main():
    print(f"Python {sys.version.split()[0]}")
    with driving.chromium() as browser, tempfile.TemporaryDirectory() as cache:
        os.environ["NUMBA_CACHE_DIR"] = cache
        for label in ("first start", "later start"):
            print(
                "{}: page usable {:.1f} s, sampler ready {:.1f} s".format(label, *start_up(browser))
            )
        window = browser.new_context(viewport={"width": 1440, "height": 900})
        with driving.server("--tolerance", "0.00001", "--pooling", "pooled") as url:
            runs = [live_run(window, url) for _ in range(5)]
    labels = ("first frame after Start (s)", "frames a second", "Stop acknowledged (s)")
    for label, values in zip(labels, zip(*runs, strict=True), strict=True):
        print(f"{label}: {statistics.median(values):.2f} ({min(values):.2f} to {max(values):.2f})")


if __name__ == "__main__":
    main()
