import pytest

import mixbn
from mixbn_assets.examples import EXAMPLES
from tests.helpers import diary_of, small_series


@pytest.fixture(scope="session")
def patient():
    return mixbn.fit(EXAMPLES["Simulated patient"].path, seed=1)


@pytest.fixture(scope="session")
def small():
    """Three items in a feedback loop, with enough doubt for many graphs to be sampled."""
    return mixbn.fit(diary_of(small_series(3, rows=50)), seed=1, trend="none")
