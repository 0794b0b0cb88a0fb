"""Replicate time courses in either layout, uneven time points, and transitions."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mixbn
from tests.diaries import upload

VALUES = np.random.default_rng(0).normal(8, 1, (10, 6)).round(3)
GENES = ["ID", "TP", "time of flight", "N", "AT1G01010", "per"]
LATER = np.delete(np.arange(10), [0, 5])


def in_rows(headers, corner="gene,"):
    rows = (",".join(map(str, [gene, *row])) for gene, row in zip(GENES, VALUES.T, strict=True))
    return upload("\n".join([corner + ",".join(headers), *rows]) + "\n")


def headers(form):
    return [form.format(t=4 * t, r=r, copy=".1" * (r - 1)) for r in (1, 2) for t in range(5)]


@pytest.mark.parametrize("corner", ["gene,", ",", ""])
@pytest.mark.parametrize(
    "form",
    ["T{t}_rep{r}", "{t}h{copy}", "r{r}_{t}h", "{t}", "X{t}{copy}", "{t} hours", "WT-{t}hr-{r}"],
)
def test_genes_in_rows(form, corner):
    file = in_rows(headers(form), corner)
    diary = mixbn.read(file, genes_in_rows=True, covariates=["per"], regulators=["tp"])
    found, scaled = mixbn.transitions(diary), stats.zscore(VALUES, ddof=1)
    assert (found.targets, found.regulators) == ((*GENES[:5],), ("TP",))
    np.testing.assert_allclose(found.after, scaled[LATER, :5])
    np.testing.assert_allclose(found.before, scaled[LATER - 1, 1:2])
    np.testing.assert_allclose(found.beside, scaled[LATER, 5:])
    assert found.count == found.effective_count == 8
    assert "--genes-in-rows" in mixbn.read(file).notes[0]


def test_a_turned_table_is_saved_and_turned_back():
    frame = pd.DataFrame(VALUES.T, GENES, headers("T{t}_rep{r}"))
    diary = mixbn.read(frame, genes_in_rows=True)
    restored = mixbn.Diary.from_bytes(diary.to_bytes()).with_options(regulators=["N"])
    assert np.array_equal(mixbn.transitions(restored).after, mixbn.transitions(diary).after)
    assert diary.with_options(genes_in_rows=False).rows_read == 6


def test_a_file_for_each_replicate_and_mixed_units():
    times = ["0min", "30min", "1h", "90 min", "2h"]
    halves = {"a.csv": VALUES[:5], "b.csv": VALUES[5:]}
    files = {n: pd.DataFrame(v.T, GENES, times).to_csv().encode() for n, v in halves.items()}
    diary = mixbn.read(files, genes_in_rows=True)
    assert diary.table["time"].tolist() == [0, 0.5, 1, 1.5, 2] * 2
    assert np.array_equal(diary.answers, VALUES)


def test_scattered_gaps_cost_genes_and_a_failed_sample_costs_its_time_point():
    frame = pd.DataFrame(
        np.random.default_rng(2).normal(size=(100, 10)), columns=headers("{t}h_r{r}")
    )
    frame.iloc[:10] = frame.iloc[:10].mask(np.eye(10, dtype=bool))
    frame.iloc[20:, 9] = np.nan
    found = mixbn.transitions(mixbn.read(frame.add_prefix("g", axis=0), genes_in_rows=True))
    assert found.after.shape == (7, 91)
    assert any("having gaps" in note and "'g0'" in note for note in found.notes)


def test_headers_that_are_not_times():
    with pytest.raises(mixbn.InputError, match="must be time points"):
        mixbn.read(in_rows([f"GSM{at}" for at in range(10)]), genes_in_rows=True)


def test_thousands_of_genes_in_two_runs_need_no_square_matrix():
    values = np.random.default_rng(1).normal(size=(23, 4000)).round(3)
    values[11] = np.nan
    frame = pd.DataFrame(values).add_prefix("g").rename(columns={"g900": "Day", "g901": "ID"})
    diary = mixbn.read(upload(frame.to_csv(index=False)))
    tracemalloc.start()
    found = mixbn.transitions(diary)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000**2
    scaled = stats.zscore(values, ddof=1, nan_policy="omit")
    np.testing.assert_allclose(found.after, np.delete(scaled, [0, 11, 12], axis=0))
    np.testing.assert_allclose(found.before, np.delete(scaled, [10, 11, 22], axis=0))
    with pytest.raises(mixbn.InputError, match="at most 2,000 items"):
        mixbn.prepare(diary, lagged=True)


@pytest.mark.parametrize(
    ("name", "centre", "apart"),
    [
        ("run", "auto", False),
        ("run", "each", True),
        ("id", "auto", True),
        ("id", "together", False),
    ],
)
def test_replicates_are_centred_together_and_people_apart(name, centre, apart):
    keys = {name: np.repeat([1, 2], 5), "time": np.tile(np.arange(5), 2)}
    frame = pd.DataFrame(VALUES + 9 * keys[name][:, None]).add_prefix("g").assign(**keys)
    found = mixbn.transitions(mixbn.read(frame), mixbn.Preparation(centre=centre))
    assert (np.abs(found.after[:4].mean()) < 0.5) == apart
    assert any("biases lagged weights" in note for note in found.notes) == apart


def test_uneven_times_are_named_and_resampled_only_by_choice():
    times = [0, 1, 2, 4, 8]
    file = in_rows([f"{t}h" for t in times] * 2)
    diary = mixbn.read(file, genes_in_rows=True, covariates=["daily sine"])
    assert any("uneven, from 1 to 4 apart" in note for note in mixbn.transitions(diary).notes)
    found = mixbn.transitions(diary, mixbn.Preparation(resample=2))
    grid = np.arange(0, 9, 2)
    lines = [np.interp(grid, times, half) for half in (VALUES[:5, 0], VALUES[5:, 0])]
    np.testing.assert_allclose(found.after[:, 0], stats.zscore(np.ravel(lines), ddof=1)[LATER])
    wave = stats.zscore(np.sin(np.tile(grid, 2) * np.pi / 12), ddof=1)
    np.testing.assert_allclose(found.beside[:, 0], wave[LATER], atol=1e-5)
    assert any("2 of 10" in note and "invents autocorrelation" in note for note in found.notes)
    with pytest.raises(mixbn.InputError, match="longer step"):
        mixbn.transitions(diary, mixbn.Preparation(resample=1e-9))
    with pytest.raises(mixbn.InputError, match="needs a time column"):
        mixbn.transitions(
            diary.with_options(time="none", covariates=[]), mixbn.Preparation(resample=1)
        )
