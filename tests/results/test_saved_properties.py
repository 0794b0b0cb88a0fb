"""Saved analyses of all three kinds: they open as they were, or not at all."""

import functools
import io
import json
import re
import zipfile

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
        "trend": st.sampled_from(["auto", "none", "line-if-found", "linear"]),
        "time_of_day": st.sampled_from([None, False]),
        "missing": st.sampled_from(["available", "complete"]),
        "robust": st.booleans(),
        "transform": st.sampled_from(["none", "rank-normal"]),
        "fan_in": st.sampled_from([None, 1, 2]),
        "chains": st.integers(2, 3),
        "seed": st.integers(0, 2**53),
    }
)


@pytest.mark.slow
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


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(parts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return content.getvalue()


@pytest.mark.parametrize("kind", KINDS)
@seeded(40)
@given(st.randoms(use_true_random=True))
def test_a_changed_byte_is_refused_or_harmless(kind, random):
    result, content = example(kind)
    damaged = bytearray(content)
    # Half of them in the table of contents, which no checksum covers.
    at = random.randrange(random.choice([0, content.index(b"PK\1\2")]), len(content))
    damaged[at] ^= random.randrange(1, 256)
    assert_refused_or_same(damaged, result)


@pytest.mark.parametrize("kind", KINDS)
def test_an_edit_by_hand_is_refused_but_zipping_again_is_not(kind):
    result, content = example(kind)
    parts = members(content)
    assert_same(mixbn.load({"a.mixbn": zipped(parts)}), result)
    edited = parts["analysis.json"].replace(b'"self_loops": true', b'"self_loops": false')
    for changed in (parts | {"analysis.json": edited}, dict([*parts.items()][:-2], seal=b"")):
        with pytest.raises(mixbn.InputError, match="changed after it was saved"):
            mixbn.load({"a.mixbn": zipped(changed)})


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_with_no_seal_is_still_checked(kind, tmp_path):
    parts = members(example(kind)[1])
    del parts["seal"]
    manifest, array = parts["analysis.json"], next(name for name in parts if name.endswith(".npy"))
    huge, known = io.BytesIO(), tmp_path / "known.csv"
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**8, 10**8)}
    np.lib.format.write_array_header_1_0(huge, header)
    known.write_text("from,to,lag,belief\nx0,x1,1,likely\n")
    path = f'"knowledge": {json.dumps(str(known))}'.encode()
    for change in (
        {array: huge.getvalue()},
        {"analysis.json": b"[" * 10**5},
        {"analysis.json": manifest.replace(b'"knowledge": []', path)},
        {"analysis.json": re.sub(rb'"mode": "\w+"', b'"mode": "static"', manifest)},
    ):
        with pytest.raises(mixbn.InputError):
            mixbn.load({"a.mixbn": zipped(parts | change)})
