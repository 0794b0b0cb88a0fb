"""Files that earlier versions saved, of simulated data. Add to them; never remake them."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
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
    "format_2_drift": (15, 2.1875),
    "format_2_shared_drift": (15, 2.9583),
    "format_2_own_drifts": (15, 1.8500),
    "format_2_time_of_day": (30, 5.4187),
    "format_3_adjusted": (28, 6.8586),
}
NUMBERS = json.loads((FOLDER / "numbers_of_0.3.0.json").read_text())
"""By file and group, what 0.3.0 gave on opening the files whose preparation took something out."""


def assert_has_its_numbers(result, name):
    for group, expected in NUMBERS[name].items():
        own = result.groups[group] if group else result
        seen = own.observations
        assert (seen.count, seen.rows.adjustment.baseline.lines) == (
            expected["count"],
            expected["lines_removed"],
        )
        assert [f"{s.label}: {s.lost}, {s.left}" for s in seen.ledger] == expected["ledger"]
        found = {
            "effective_count": seen.effective_count,
            "scatter": seen.scatter[np.triu_indices(6)],
        }
        for column in ("score", "p_link", "weight", "weight_low", "weight_high"):
            found[column] = own.edges[column]
        for key, values in found.items():
            np.testing.assert_allclose(
                values, np.array(expected[key], float), atol=1e-6, err_msg=key
            )


@pytest.mark.parametrize("name", NUMBERS)
def test_drifts_and_rhythms_are_taken_out_as_they_were_also_when_saved_again(name):
    result = mixbn.load(FOLDER / f"{name}.mixbn")
    assert_has_its_numbers(result, name)
    content = result.to_bytes()
    assert json.loads(zipfile.ZipFile(io.BytesIO(content)).read("analysis.json"))["format"] >= 3
    again = mixbn.load({"again.mixbn": content})
    assert again.settings.to_dict() == result.settings.to_dict()
    assert_has_its_numbers(again, name)


@pytest.mark.parametrize("name", NUMBERS)
def test_its_settings_give_the_same_model_afresh(name):
    result = mixbn.load(FOLDER / f"{name}.mixbn")
    afresh = mixbn.fit(result.data, result.settings)
    for group in NUMBERS[name]:
        saved, built = ((r.groups[group] if group else r).problem for r in (result, afresh))
        for one, other in zip(
            (*saved.prior, *saved.statistics), (*built.prior, *built.statistics), strict=True
        ):
            np.testing.assert_allclose(one, other, atol=1e-6)


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.mixbn")), ids=lambda path: path.stem)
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
