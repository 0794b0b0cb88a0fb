"""A file as people save it gives the clean result, or a message that names the cause."""

import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata
from hypothesis import given, settings
from hypothesis import strategies as st

import mixbn
from mixbn.io import cells, files
from tests.diaries import assert_same, esm, pairs, upload

DIARY = esm().drop(columns=["day", "beep"])
CLEAN = DIARY.to_csv(index=False)
HEADER, BODY = CLEAN.split("\n", 1)
EUROPEAN = DIARY.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M")


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def workbook(**sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine="openpyxl") as writer:
        for title, frame in sheets.items():
            frame.to_excel(writer, sheet_name=title, index=False, startrow=2, startcol=1)
    return {"diary.xlsx": content.getvalue()}


SAVED_AS = {
    "semicolons and decimal commas": upload(EUROPEAN),
    "Excel's separator line": upload("sep=;\r\n" + EUROPEAN.replace("\n", "\r\n")),
    "a title with commas": upload("Diary, spring\nExported by Ann, 2024\n\n" + EUROPEAN),
    "tabs in UTF-16": upload(DIARY.to_csv(index=False, sep="\t"), "utf-16"),
    "spaces": upload(DIARY.to_csv(index=False, sep=" ")),
    "Windows text": upload(CLEAN, "cp1252"),
    "a byte-order mark": upload(CLEAN, "utf-8-sig"),
    "old Mac line ends": upload(CLEAN.replace("\n", "\r")),
    "export details": upload("Study,12\nExported,2024-04-01\n\n" + CLEAN),
    "group names": upload(",,mood,mood,mood\n" + CLEAN),
    "Qualtrics": upload(
        f"{HEADER}\nWho?,When?,I feel sad,I feel tired,I feel calm\n"
        + ",".join(f'"{{""ImportId"":""Q{at}""}}"' for at in range(5))
        + f"\n{BODY}"
    ),
    "R row names": upload(DIARY.to_csv(index_label=False)),
    "row numbers": upload(DIARY.to_csv()),
    "empty rows": upload(CLEAN.replace("\nJos", "\n,,,,\n\nJos", 1) + ",,,,\n,,,,\n"),
    "a totals row": upload(CLEAN + "Total,,190,50.5,2400\n"),
    "a code fence": upload(f"```csv\n{CLEAN}```\n"),
    "a cut-off row": upload(CLEAN + "ann,2024-03-16 09:00:00,4"),
    "typographic minus": upload(CLEAN.replace(",-", ",−")),
    "names in two spellings": upload(CLEAN.replace("José", "Jose\u0301 ", 3)),
    "gzip": {"diary.csv.gz": gzip.compress(CLEAN.encode())},
    "a workbook with notes": workbook(Notes=pd.DataFrame({"About": ["A diary"]}), Data=DIARY),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_saved_gives_the_clean_result(form):
    assert mixbn.read(SAVED_AS[form]).rows_read == 48
    assert_same(pairs(SAVED_AS[form]), pairs(DIARY))


@pytest.mark.parametrize(
    ("text", "value"),
    {
        "1,5": 1.5,
        "1.234,5": 1234.5,
        "1,234.5": 1234.5,
        "1 234,5": 1234.5,
        "1,234,567": 1234567,
        "(2.5)": -2.5,
        "2.5-": -2.5,
        "1E-2": 0.01,
        ".5": 0.5,
        "40%": 40,
        "7 = very much": 7,
        "13.08.2012": np.nan,
        "10:30": np.nan,
        "2024-03-08": np.nan,
    }.items(),
)
def test_spellings_of_numbers(text, value):
    np.testing.assert_equal(cells.number(cells.word(text), None), value)


def test_a_comma_that_could_be_either_is_asked_about():
    text = "a;b\n" + "".join(f"{at % 3 + 1},{at * 37 % 900 + 100};{at % 5}\n" for at in range(20))
    with pytest.raises(mixbn.UnsettledError, match="1,100") as question:
        mixbn.read(upload(text))
    assert (question.value.option, question.value.columns) == ("decimal", ("a", "b"))
    diary = mixbn.read(upload(text), decimal="comma")
    assert diary.answers["a"].iloc[0] == 1.1
    assert diary.with_options(decimal="point").answers["a"].iloc[0] == 1100


def test_a_point_among_semicolons_is_asked_about():
    source = upload("steps;sad\n900;1\n1.234;3\n2.050;2\n")
    with pytest.raises(mixbn.UnsettledError, match=r"1\.234"):
        mixbn.read(source)
    assert mixbn.read(source, decimal="comma").answers["steps"].tolist() == [900, 1234, 2050]


def test_another_encoding_can_be_named():
    source = upload(CLEAN.replace("müde", "устал").replace("é", "e"), "cp1251")
    assert "устал" in mixbn.read(source, encoding="cp1251").roles.items
    assert any("encoding" in note for note in mixbn.read(source).notes)


def test_two_sheets_of_data_need_a_choice():
    source = workbook(Spring=DIARY, Autumn=DIARY.head(12))
    with pytest.raises(mixbn.UnsettledError) as question:
        mixbn.read(source)
    assert (question.value.option, question.value.choices) == ("sheet", ("Spring", "Autumn"))
    assert mixbn.read(source, sheet="Spring").with_options(sheet="Autumn").rows_read == 12


def test_spss_keeps_numbers_and_honours_missing_codes(tmp_path):
    frame = esm().rename(columns={"müde": "tired"})
    frame.loc[[1, 4], "sad"] = [8, 0]
    pyreadstat.write_sav(
        frame,
        tmp_path / "diary.sav",
        column_labels={"sad": "I feel sad"},
        variable_value_labels={"sad": {1: "not at all", 0: "No answer"}},
        missing_ranges={"sad": [8]},
    )
    diary = mixbn.read(tmp_path / "diary.sav")
    frame.loc[[1, 4], "sad"] = np.nan
    assert_same(mixbn.prepare(diary, lagged=True), pairs(frame))
    assert diary.labels == {"sad": "I feel sad"}


def test_r_data(tmp_path):
    frame = esm().drop(columns="time").astype({"id": object})
    rdata.write_rda(tmp_path / "diary.rda", {"diary": frame, "version": np.array([1.0])})
    rdata.write_rds(tmp_path / "diary.rds", frame)
    assert_same(pairs(tmp_path / "diary.rda"), pairs(frame))
    assert_same(pairs(tmp_path / "diary.rds"), pairs(frame))


def test_a_file_for_each_person():
    members = {
        f"study/{person}.csv": rows.drop(columns="id").to_csv(index=False).encode()
        for person, rows in DIARY.groupby("id")
    }
    clutter = {"__MACOSX/study/._ann.csv": b"\0\5", "study/README.txt": b"About the study"}
    assert_same(pairs(members), pairs(DIARY))
    assert_same(pairs({"study.zip": zipped(members | clutter)}), pairs(DIARY))
    with pytest.raises(mixbn.InputError, match=r"'other\.csv' has other columns"):
        mixbn.read(members | {"other.csv": b"x,y\n1,2\n"})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\n \n", "is empty"),
        (b"a,b,c\n", "no rows of data"),
        (b"%PDF-1.7\n1,2", "a document"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "not a CSV"),
        (b'a,b,c\n1,2,3\n4,"5,6\n7,8,9\n', "Line 3 .* unclosed quote"),
        (b"a,b,c\n1,2,3\n4,5,5,6\n7,8,9\n", "Data row 2 .* more cells"),
        (workbook(Data=DIARY)["diary.xlsx"][:3000], "damaged, cut off"),
        (b"$FL2" + b"\0" * 50, "damaged, cut off"),
        (gzip.compress(b"RDX3\nX\n\0\0"), "damaged, cut off"),
        (zipped({"photo.png": b"x"}), "holds 0 data files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_message(content, cause):
    with pytest.raises(mixbn.InputError, match=cause):
        mixbn.read({"diary.csv": content})


def test_size_limits_hold_for_paths_uploads_and_archives(monkeypatch, tmp_path):
    monkeypatch.setattr(files, "MOST_BYTES", 2**20)
    large = b"1,2\n" * 2**19
    (tmp_path / "large.csv").write_bytes(large)
    packed = [{"a.zip": zipped({"a.csv": large})}, {"a.gz": gzip.compress(large)}]
    for source in (tmp_path / "large.csv", {"a.csv": large}, *packed):
        with pytest.raises(mixbn.InputError, match="larger than 1 MB"):
            mixbn.read(source)


CELLS = ["", "1", "2", "3", "4.5", "-1", "9999", "inf", "1e99", "x", "yes", "NA", '"1,5"', "9:30"]
CELLS += ["2024-03-08", "2024-03-09 10:00", "01/02/24", "1713514593", "45000"]
NAMES = ["id", "day", "beep", "time", "date", "phase", "survey", "a", "b", "c", ""]


@pytest.mark.slow
@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.data())
def test_no_table_ends_in_a_traceback(data):
    names = data.draw(st.lists(st.sampled_from(NAMES), max_size=5))
    rng = np.random.default_rng(data.draw(st.integers(0, 999)))
    length = data.draw(st.integers(0, 30))
    pools = [data.draw(st.lists(st.sampled_from(CELLS), min_size=1, max_size=5)) for _ in names]
    pools += [["1", "2", "3", "5", ""]] * 2
    rows = [[*names, "x", "y"], *zip(*(rng.choice(pool, length) for pool in pools), strict=True)]
    options = {
        name: data.draw(st.sampled_from(mixbn.Preparation.param[name].objects))
        for name in ("trend", "transform", "missing")
    }
    try:
        diary = mixbn.read(upload("\n".join(map(",".join, rows))))
        assert diary.compliance["answered"].sum() <= len(diary.answers)
        restored = mixbn.Diary.from_bytes(diary.to_bytes())
        preparation = mixbn.Preparation(**options)
        found = mixbn.prepare(restored, preparation, lagged=data.draw(st.booleans()))
    except mixbn.InputError as error:
        unexpected = error.__cause__
    else:
        unexpected = None
        assert np.linalg.eigvalsh(found.scatter).min() > -1e-8
    assert unexpected is None
