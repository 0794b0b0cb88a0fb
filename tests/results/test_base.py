"""What every kind of result does alike."""

import pickle

import pytest

import mixbn

STUDY = {"network": "random", "items": 4, "days": 10, "beeps": 5, "people": 4, "groups": 2}


@pytest.fixture(
    scope="module",
    params=[{"pooling": "pooled"}, {"pooling": "separate"}, {"mode": "dynamic", "score": "nig"}],
    ids=["one network", "groups", "by target"],
)
def result(request):
    group = "group" if "pooling" in request.param else mixbn.NO_COLUMN
    table = mixbn.simulate(**STUDY, seed=1).table
    data = mixbn.read(table, group=group, items=list(table)[-4:])
    return mixbn.fit(data, seed=1, **request.param)


def test_its_tables_outlive_a_change_of_presentation(result):
    shown = result.presented(threshold=0.5)
    assert shown.edges is result.edges
    assert (shown.presentation.threshold, result.presentation.threshold) == (0.5, 0.85)


def test_it_can_be_pickled_after_its_tables_were_read(result):
    summary = result.summary()
    if result.groups:
        mixbn.all_differences(result)
    again = pickle.loads(pickle.dumps(result))
    assert again.summary() == summary
    assert again.edges.equals(result.edges)
