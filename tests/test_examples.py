import pandas as pd
import pytest

import mixbn
from mixbn_assets.examples import EXAMPLES


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_each_file_is_what_its_options_simulate(example, tmp_path):
    path = tmp_path / "again.csv"
    truth_path = mixbn.simulate(**example.simulation).save(path)
    for shipped, again in ((example.path, path), (example.truth_path, truth_path)):
        pd.testing.assert_frame_equal(pd.read_csv(shipped), pd.read_csv(again), atol=2e-5)
    assert "simulated" in example.description
    assert example.path.stat().st_size < 400_000
