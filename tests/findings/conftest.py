import pytest

import mixbn


@pytest.fixture(scope="session")
def sampled(small):
    """With enough graphs that the ends of an interval are known to about 0.01."""
    options = {"chains": 16, "tolerance": 0, "iterations": 2000, "mode": "dynamic"}
    return mixbn.fit(small.data, small.settings, **options)
