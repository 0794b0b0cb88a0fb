"""Saved analyses of all three kinds: they open as they were, or not at all."""

import functools
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mixbn
from tests.helpers import small_series

KINDS = {
    "whole": {},
    "groups": {"group": "arm"},
    "by target": {"mode": "dynamic", "score": "nig"},
}


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


def fitted(table, group=None, **options):
    arms = {"arm": np.arange(len(table)) < len(table) / 2} if group else {}
    data = mixbn.read(table.assign(**arms), items=list(table), group=group)
    return mixbn.fit(data, **{"iterations": 60, "chains": 2, "seed": 0} | options)


@functools.cache
def example(kind):
    result = fitted(small_series(3, 40), **KINDS[kind])
    return result, result.to_bytes()


def assert_same(opened, result):
    assert type(opened) is type(result)
    pd.testing.assert_frame_equal(opened.edges, result.edges, check_exact=True)
    assert json.dumps(opened.summary()) == json.dumps(result.summary())
    assert opened.presentation == result.presentation


def assert_refused_or_same(content, result):
    try:
        opened = mixbn.load({"a.mixbn": bytes(content)})
    except mixbn.InputError:
        return
    assert_same(opened, result)


@st.composite
def tables(draw):
    table = small_series(
        draw(st.integers(2, 4)), draw(st.integers(40, 60)), draw(st.integers(0, 9))
    )
    table *= draw(st.sampled_from([1, 1e-7, 1e12]))
    for row in draw(st.lists(st.integers(0, 39), max_size=3)):
        table.iloc[row, 0] = np.nan
    return table.rename(columns={"x1": draw(st.sampled_from(["x1", "=Müde, sehr", 'a/"b"']))})


OPTIONS = st.fixed_dictionaries(
    {
        "mode": st.sampled_from(list(mixbn.MODES)),
        "self_loops": st.booleans(),
        "prior": st.sampled_from(["sparse", "uniform"]),
        "pooling": st.sampled_from(["coupled", "separate"]),
        "trend": st.sampled_from(["auto", "none", "linear"]),
        "transform": st.sampled_from(["none", "rank-normal"]),
        "fan_in": st.sampled_from([None, 1, 2]),
        "chains": st.integers(2, 3),
        "seed": st.integers(0, 2**53),
    }
)


@pytest.mark.parametrize("kind", KINDS)
@seeded(8)
@given(tables(), OPTIONS, st.floats(0, 1))
def test_any_analysis_opens_as_it_was_saved(kind, table, options, threshold):
    result = fitted(table, **options | KINDS[kind])
    result = result.presented(labels={"x0": "Mood"}, positions={"x0": (0, 1)}, threshold=threshold)
    assert_same(mixbn.load({"a.mixbn": result.to_bytes()}), result)


@pytest.mark.parametrize("kind", KINDS)
@seeded(15)
@given(st.randoms(use_true_random=True))
def test_a_file_with_a_piece_missing_is_refused(kind, random):
    result, content = example(kind)
    start, end = sorted(random.sample(range(len(content) + 1), 2))
    assert_refused_or_same(content[:start] + content[end:], result)
    with pytest.raises(mixbn.InputError, match="cut off"):
        mixbn.load({"a.mixbn": content[:start]})
