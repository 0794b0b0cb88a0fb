"""Remakes the manual's images: python -m benchmarks.screenshots

It needs Chromium and pngquant. All data are simulated, and the seed is fixed.
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

import mixbn
from mixbn_assets.examples import EXAMPLES
from tests.browser import driving

IMAGES = Path(__file__).parents[1] / "docs" / "images"
_SCREEN = {"width": 1440, "height": 900}
_PAPER = {"width": 794, "height": 1123}
"""A4, in CSS pixels."""
_SETTLING_MILLISECONDS = 1500
_SCROLL = "title => { title.style.scrollMargin = '16px'; title.scrollIntoView() }"


def shoot(page, name):
    page.mouse.move(0, 0)  # No tooltip stays open.
    page.wait_for_timeout(_SETTLING_MILLISECONDS)
    path = IMAGES / f"{name}.png"
    shrink = ["pngquant", "--force", "--strip", "--nofs", "--output", path, "256", "-"]
    subprocess.run(shrink, input=page.screenshot(), check=True)
    print(f"{path.name}: {path.stat().st_size // 1024} KB")


def patient(window, url, folder):
    tab = driving.Tab(window, url)
    tab.upload(shutil.copy(EXAMPLES["Simulated patient"].path, folder / "diary.csv"))
    tab.sees("lag pairs used")
    shoot(tab.page, "data")
    tab.page.get_by_text("Timelines", exact=True).evaluate(_SCROLL)
    shoot(tab.page, "timelines")

    tab.click("Start")
    tab.says("Converged")
    shoot(tab.page, "convergence")

    tab.open("Network")
    tab.sees("found 4 times in 5")
    shoot(tab.page, "findings")
    tab.page.locator('[data-edge="2,4,1"] polygon').click()  # Anxious predicts Tired.
    tab.sees("95% interval")
    shoot(tab.page, "link")

    report = window.new_page()
    report.set_viewport_size(_PAPER)
    report.set_content(Path(tab.download("Download report")).read_text(encoding="utf-8"))
    first_page = report.locator(".summary").bounding_box()
    report.set_viewport_size(_PAPER | {"height": int(first_page["y"] + first_page["height"])})
    shoot(report, "report")


def groups(window, url, folder):
    study = EXAMPLES["Simulated patient"].simulation | {"groups": 4, "people": 8, "days": 14}
    mixbn.simulate(**study).table.to_csv(folder / "cohort.csv", index=False)
    tab = driving.Tab(window, url)
    tab.upload(folder / "cohort.csv")
    tab.sees("2,240 rows")
    tab.choose("Group", "group")
    tab.sees("which borrows from the others")
    tab.open("Groups")
    tab.click("Start")
    tab.says("Converged")
    tab.open("Networks")
    tab.click("Temporal")
    tab.sees("G1: temporal")
    tab.page.set_viewport_size(_SCREEN | {"height": 1020})  # Down to the legend.
    shoot(tab.page, "groups")


def lesson(window, url, folder):
    tab = driving.Tab(window, f"{url}?lesson=3")
    tab.button("Replay").wait_for()
    shoot(tab.page, "learn")


def main():
    with (
        driving.chromium() as browser,
        driving.server("--seed", "1") as url,
        tempfile.TemporaryDirectory() as folder,
    ):
        for scene in (patient, groups, lesson):
            with browser.new_context(viewport=_SCREEN) as window:
                scene(window, url, Path(folder))


if __name__ == "__main__":
    main()
