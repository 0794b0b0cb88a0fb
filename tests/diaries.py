"""Small diaries with known properties."""

import numpy as np
import pandas as pd

import mixbn
from mixbn.preprocess.baseline.terms import SLOW

ITEMS = ["sad", "calm", "tired", "tense", "happy", "alone"]


def cohort(seed, people, days, *, self_loop=0.0, drift=0.0, own_drift=0.0, missing=0.0):
    """Independent AR(1) items around personal means. Drifts are in noise SDs over the study."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(people, days + 50, len(ITEMS)))
    for day in range(1, days + 50):
        values[:, day] += self_loop * values[:, day - 1]
    slopes = drift + own_drift * rng.normal(size=(people, 1, 1))
    values = values[:, 50:] + slopes * np.linspace(0, 1, days)[:, None]
    values += 2 * rng.normal(size=(people, 1, len(ITEMS)))
    frame = pd.DataFrame(values.reshape(-1, len(ITEMS)), columns=ITEMS)
    frame[rng.random(len(frame)) < missing] = np.nan
    return frame.assign(id=np.repeat(np.arange(people), days), day=np.tile(np.arange(days), people))


def esm(people=("ann", "José"), days=8, hours=(9, 13, 17)):
    """A complete diary with every kind of clock, from 8 March 2024."""
    rng = np.random.default_rng(0)
    index = pd.MultiIndex.from_product([people, range(1, days + 1), range(1, len(hours) + 1)])
    frame = index.to_frame(index=False, name=["id", "day", "beep"])
    hour = np.array(hours)[frame["beep"] - 1]
    frame["time"] = pd.Timestamp("2024-03-07") + pd.to_timedelta(24 * frame["day"] + hour, unit="h")
    frame["sad"] = rng.integers(1, 8, len(frame))
    frame["müde"] = rng.normal(1, 2, len(frame)).round(2)
    frame["calm"] = rng.integers(0, 101, len(frame))
    return frame


def pairs(source, **options):
    return mixbn.prepare(mixbn.read(source, **options), lagged=True)


def lost_a_drift(found):
    """Whether a line, a slow wave or a change of level was taken out."""
    return bool(found.rows.adjustment.baseline.kinds & SLOW)


def upload(text, encoding="utf-8"):
    return {"diary.csv": text.encode(encoding)}


def self_loops(scatter):
    """The least-squares weight of each item on itself, from the scatter of lag pairs."""
    n = len(scatter) // 2
    return np.diag(np.linalg.solve(scatter[n:, n:], scatter[n:, :n]))


def assert_same(found, expected):
    assert found.items == expected.items
    np.testing.assert_allclose(found.values, expected.values, atol=1e-9)
    np.testing.assert_allclose(found.scatter, expected.scatter, atol=1e-7)
