"""What must hold of any diary, however it is written and whatever it lacks."""

import contextlib
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import mixbn
from tests.diaries import ITEMS, assert_same, cohort, esm, pairs, upload

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)
seeds = st.integers(0, 2**32)
KEYS = {"id": "id", "day": "day", "beep": "beep", "time": "none", "items": ["a", "b"]}


def searched(frame):
    """How many rows of each arm and person directly follow another."""
    rows = set(frame[["arm", "id", "day", "beep"]].itertuples(index=False, name=None))
    return Counter((arm, who) for arm, who, day, beep in rows if (arm, who, day, beep - 1) in rows)


@pytest.mark.slow
@pytest.mark.parametrize("missing", ["available", "complete"])
@seeded
@given(seeds, st.integers(1, 4), st.floats(0, 0.3), st.sampled_from([None, 0.02, 0.2]))
def test_lag_pairs_are_those_of_a_plain_search(missing, seed, people, lost, switching):
    rng = np.random.default_rng(seed)
    frame = esm([f"p{at}" for at in range(people)], 15, range(5))[["id", "day", "beep"]]
    frame["arm"] = np.cumsum(rng.random(len(frame)) < (switching or 0)) % 3
    frame[["a", "b"]] = rng.normal(size=(len(frame), 2))
    frame.loc[rng.random(len(frame)) < lost / 2, "a"] = np.nan
    frame = frame.sample(frac=1 - lost, random_state=rng)
    expected, preparation = searched(frame.dropna()), mixbn.Preparation(missing=missing)
    if switching:
        counted = searched(frame) if missing == "available" else expected
        sizes = Counter(arm for arm, _ in counted.elements())
        expected = {key: count for key, count in expected.items() if sizes[key[0]] >= 10}
        assume(len({arm for arm, _ in expected}) > 1)
        found = mixbn.prepare_groups(
            mixbn.read(frame, group="arm", **KEYS), preparation, lagged=True
        )
        groups, pooled = found.groups, found.pooled
    else:
        pooled = mixbn.prepare(mixbn.read(frame, **KEYS), preparation, lagged=True)
        groups = {"0": pooled}
    counts = Counter((int(arm), own.people[at]) for arm, own in groups.items() for at in own.person)
    assert counts == expected
    assert len(frame) - sum(step.lost for step in pooled.ledger) == pooled.count == counts.total()


@pytest.mark.slow
@seeded
@given(
    seeds,
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ","), ("|", ".")]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["", "NA", "n/a", "."]),
    st.sampled_from(["", "My study\n\n"]),
)
def test_any_way_of_writing_reads_the_same(seed, marks, ending, encoding, missing, title):
    frame = cohort(seed, 4, 12, missing=0.1).round(2)
    frame["stage"] = np.where(frame["id"] % 2, "früh", "late, severe")
    text = frame.sample(frac=1, random_state=1).to_csv(
        sep=marks[0], decimal=marks[1], lineterminator=ending, na_rep=missing, index=False
    )
    diary = mixbn.read(upload(title + text, encoding), group="stage")
    assert diary.groups == ("früh", "late, severe")
    assert_same(pairs(diary.table), pairs(frame))


@pytest.mark.slow
@settings(seeded, max_examples=150)
@given(
    st.lists(st.tuples(st.integers(0, 900), st.text(',;"\n-.e09 x\0é', max_size=6)), max_size=6),
    st.sampled_from([{}, {"group": "id"}, {"covariates": ["calm"]}, {"genes_in_rows": True}]),
    st.integers(0, 900),
)
def test_a_damaged_file_is_read_or_refused_in_words(edits, options, cut):
    text = esm(days=6).drop(columns="time").to_csv(index=False)
    for at, new in edits:
        text = text[:at] + new + text[at + 3 :]
    with contextlib.suppress(mixbn.InputError):
        assert np.isfinite(pairs(upload(text[: len(text) - cut // 2]), **options).scatter).all()


@pytest.mark.parametrize("factor", [1e150, 1e300, 1e-170])
def test_extreme_units_change_nothing(factor):
    frame = cohort(1, 1, 40)[ITEMS]
    assert_same(pairs(upload((frame * factor).to_csv(index=False))), pairs(frame))


@pytest.mark.parametrize("items", [[], ["a", "b"]])
def test_infinities_are_named_as_the_cause(items):
    with pytest.raises(mixbn.InputError, match="nfinite"):
        pairs(pd.DataFrame({"a": [np.inf, -np.inf] * 5, "b": np.sin(range(10))}), items=items)
