"""Files that earlier versions saved, of simulated data. Add to them; never remake them."""

from pathlib import Path

import pytest

import mixbn

FOLDER = Path(__file__).with_name("saved")
EDGES_AND_TOTAL_SCORE = {
    "format_1": (6, 3.2930),
    "format_1_tempered": (15, 3.4281),
    "format_2_by_target": (9, 3.1183),
    "format_2_coupled": (30, 7.4844),
    "format_2_separate": (30, 8.7187),
    "format_2_tempered": (15, 3.5938),
}


@pytest.mark.parametrize("path", sorted(FOLDER.iterdir()), ids=lambda path: path.stem)
def test_it_opens_with_its_results_and_can_go_on(path):
    result = mixbn.load(path)
    edges, total = EDGES_AND_TOTAL_SCORE[path.stem]
    assert len(result.edges) == edges
    assert result.edges["score"].sum() == pytest.approx(total, abs=1e-4)
    run = mixbn.Run(result)
    run.run_longer()
    longer = run.wait()
    assert longer.steps > result.steps or longer.exact
    assert abs(longer.edges["score"] - result.edges["score"]).max() < 0.3


def test_format_1_keeps_its_presentation_and_findings():
    result = mixbn.load(FOLDER / "format_1.mixbn")
    assert result.presentation == mixbn.Presentation({"x0": "Sad"}, {"x1": (0.5, -1)}, 0.7)
    assert result.converged
    assert mixbn.links(result).query("lag == 0")["evidence"].item() == "present"
