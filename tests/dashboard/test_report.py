import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pytest

import mixbn
from mixbn_dashboard.cli import main
from mixbn_dashboard.content import drawings, links
from mixbn_dashboard.figures.files import to_file
from mixbn_dashboard.figures.scene import Area, Group, Label
from mixbn_dashboard.report import figures, report_html
from tests.dashboard.reading import Parsed
from tests.helpers import small_series

NAMES = ["<img src=x onerror=alert(1)>", "=1+1", "cost_$_in_$", "{{ 7*7 }} $\\frac$"]


@pytest.fixture(scope="module")
def diary():
    table = small_series(4, rows=200).set_axis(NAMES, axis=1)
    table.insert(0, "id", np.repeat(["Ada Private", "Bo Private"], 100))
    return mixbn.read({"Private.csv": table.to_csv(index=False).encode()})


@pytest.fixture(scope="module")
def result(diary):
    return mixbn.fit(diary, seed=1)


@pytest.mark.parametrize("mode", mixbn.MODES)
def test_the_report_holds_the_findings_as_text_and_names_no_one(diary, mode):
    result = mixbn.fit(diary, mode=mode, seed=1)
    markup = report_html(result)
    report = Parsed(markup)
    for text in (*NAMES, *mixbn.sentences(result), mixbn.methods(result), "rows read"):
        assert text in report.text
    assert mixbn.sufficiency(result).headline in report.text
    assert markup.count("<svg") == (8 if mode == "mixed" else 6)
    assert not report.tags & {"script", "img", "link", "iframe"}
    assert not report.attributes & {"src", "href", "onerror"}
    assert not re.search("Private|not converged|caus|url\\(", markup)


def test_the_first_page_says_when_the_chains_had_not_converged(diary):
    unfinished = mixbn.fit(diary, iterations=30), mixbn.start(diary).stop()
    for result in unfinished:
        assert "had not converged" in report_html(result).split("</section>")[0]


def test_figures_become_files_on_any_thread_with_names_as_text(result):
    scene = figures(result)["weight-temporal"]()
    with ThreadPoolExecutor(4) as pool:
        png, again, pdf, svg = pool.map(to_file, [scene] * 4, ["png", "png", "pdf", "svg"])
    assert png.startswith(b"\x89PNG")
    assert png == again
    assert pdf.startswith(b"%PDF")
    assert set(NAMES[1:]) <= set(ElementTree.fromstring(svg).itertext())


def test_a_heatmap_has_from_in_its_rows_and_signed_weights(result):
    scene = links.heatmap(result, "temporal", weights=True)
    cells = [part for part in scene.parts if isinstance(part, Group)]
    [(box, number)] = [c.shapes for c in cells if c.tip.startswith(f"{NAMES[3]} predicts =1+1")]
    expected = mixbn.networks(result).query("network == 'temporal'").set_index(["from", "to"])
    expected = expected.loc[(NAMES[3], "=1+1"), "weight"]
    assert float(number.text.replace("−", "-")) == pytest.approx(expected, abs=0.011)
    row, column = (
        next(p for p in scene.parts if isinstance(p, Label) and (p.text, p.angle > 0) == wanted)
        for wanted in ((NAMES[3], False), ("=1+1", True))
    )
    assert (column.x, row.y) == pytest.approx((box.x + box.width / 2, box.y + box.height / 2))


def test_the_drawing_follows_the_threshold_and_the_supported_directions(result):
    every = mixbn.links(result)
    for threshold in (0.02, 0.9):
        scene = drawings.figure(result.presented(threshold=threshold))
        drawn = every[every["probability"] >= threshold]
        assert len({p.edge for p in scene.parts if getattr(p, "edge", None)}) == len(drawn)
        assert sum(isinstance(s, Area) for s in scene.shapes()) == drawn["directed"].sum()


def test_fit_writes_the_report_without_the_page_s_libraries(tmp_path):
    small_series(3).to_csv(tmp_path / "in.csv", index=False)
    arguments = ["fit", str(tmp_path / "in.csv"), "--out", str(tmp_path)]
    assert main([*arguments, "--no-report"]) == 0
    assert not (tmp_path / "report.html").exists()
    program = "import sys, mixbn_dashboard.cli as c; c.main(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program, *arguments], text=True)
    assert not {"panel", "bokeh", "holoviews", "matplotlib"} & set(loaded.split())
    assert "Based on 3 items" in (tmp_path / "report.html").read_text(encoding="utf-8")
