import numpy as np
import pytest
from playwright.sync_api import expect

import mixbn
from tests.dashboard import studies
from tests.helpers import wait_until

pytestmark = pytest.mark.slow


def has_baseline(tab):
    """The lines of the answers have a gap for each night, and so more points."""
    return any(len(lane) == 200 for lanes in tab.drawn("MultiLine", "ys") for lane in lanes)


def test_what_is_taken_out_is_shown_and_can_be_left_in(tab, tmp_path):
    table = studies.eventful()
    table.to_csv(tmp_path / "a.csv", index=False)
    found = mixbn.baselines(mixbn.read(tmp_path / "a.csv"))
    tab.upload(tmp_path / "a.csv")
    tab.sees("200 rows, 4 items")
    expect(tab.row("other rows used")).to_contain_text("40")
    tab.sees("A prompt that counts for less")
    times = table["time"].to_numpy("datetime64[ms]").astype(float)
    assert found.down_weighted.iloc[studies.FAR]
    crosses = np.repeat(times[found.down_weighted.to_numpy()], 4).tolist()
    wait_until(lambda: crosses in tab.drawn("Scatter", "x") and has_baseline(tab))
    tab.choose("Transform", "rank-normal")
    wait_until(lambda: not has_baseline(tab))
    tab.choose("Transform", "none")
    wait_until(lambda: has_baseline(tab))

    tab.click("Start")
    tab.says("Converged")
    assert "160 observations and 40 other rows" in tab.figures()
    tab.open("Network")
    sentences = tab.page.locator(".patterns p")
    expect(sentences).to_have_text([pattern.sentence for pattern in found.patterns])
    expect(tab.page.locator(".patterns svg")).to_have_count(2)
    tab.sees(found.notes[0])
    assert tab.page.locator("img[src=x]").count() == 0

    tab.open("Data")
    tab.page.get_by_label("Change the adjustments").check()
    tab.choose("Remove time of day", "never")
    tab.sees("Some usual adjustments are off")
    tab.page.get_by_label("Down-weight far prompts").first.uncheck()
    expect(tab.row("down-weighted")).to_have_count(0)
    earlier = tab.figures()
    tab.click("Start")
    wait_until(lambda: tab.figures() != earlier)
    tab.says("Converged")
    tab.open("Network")
    expect(sentences).to_have_text(["Around 21 March, mood rose."])

    tab.set_advanced()
    tab.click("Textbook")
    tab.sees("The usual adjustments are off")
    tab.click("Start")
    wait_until(lambda: "160 observations ·" in tab.figures())  # The earlier run converged too.
    tab.says("Converged")
    tab.open("Network")
    tab.sees("found 4 times in 5")
    expect(tab.page.get_by_text("Rhythms and changes")).to_be_hidden()
    tab.click("Restore the adjustments")
    expect(tab.button("Restore the adjustments")).to_have_count(0)
    expect(tab.field("BGe scale")).to_have_value("")
    tab.open("Data")
    tab.sees("where found")
    wait_until(lambda: has_baseline(tab))
