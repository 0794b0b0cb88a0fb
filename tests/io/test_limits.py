import gzip
import io
import struct
import tempfile
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata

import mixbn
from mixbn.io import limits
from tests.helpers import small_series

TABLE = small_series(3, 40)


def rezipped(content, change, method=zipfile.ZIP_DEFLATED):
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(changed, "w", method) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)))
    return changed.getvalue()


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    TABLE.to_csv(folder / "a.csv", index=False)
    TABLE.to_csv(folder / "mac.csv", index=False, lineterminator="\r")
    TABLE.to_excel(folder / "a.xlsx", index=False, engine="openpyxl")
    pyreadstat.write_sav(TABLE, folder / "a.sav")
    plain = TABLE.set_axis(TABLE.columns.astype(object), axis=1)
    rdata.write_rds(folder / "a.rds", plain)
    with zipfile.ZipFile(folder / "r.zip", "w") as archive:
        archive.write(folder / "a.rds", "a.rds")
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(("limit", "most"), [("ROWS", 39), ("COLUMNS", 2), ("CELLS", 119)])
def test_every_format_has_the_same_limits(files, monkeypatch, limit, most):
    monkeypatch.setattr(limits, f"MOST_{limit}", most + 1)
    for name, content in files.items():
        assert mixbn.read({name: content}).rows_read == 40
    monkeypatch.setattr(limits, f"MOST_{limit}", most)
    for name, content in files.items():
        with pytest.raises(mixbn.InputError, match=f"too many {limit.lower()}"):
            mixbn.read({name: content})


def test_files_count_together(files, monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROWS", 79)
    with pytest.raises(mixbn.InputError, match="with the files before it, has too many rows"):
        mixbn.read({name: files[name] for name in ("a.csv", "mac.csv")})


def test_reading_needs_no_temporary_file(files, monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "missing"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    for name, content in files.items():
        np.testing.assert_allclose(mixbn.read({name: content}).answers, TABLE)


def test_a_far_cell_is_found_whatever_the_sheet_claims(files):
    far = b'<row r="9000"><c s="0" r="XFD9000"><v>1</v></c></row></sheetData>'
    content = rezipped(files["a.xlsx"], lambda part: part.replace(b"</sheetData>", far))
    with pytest.raises(mixbn.InputError, match="too large as a workbook"):
        mixbn.read({"a.xlsx": content})


def opendocument(last_row):
    def cell(value):
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = [f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in TABLE.values]
    many = (
        '<table:table-row table:number-rows-repeated="2000">'
        f'<table:table-cell table:number-columns-repeated="16000" {last_row}/></table:table-row>'
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        sheet = f'<table:table table:name="a">{"".join(rows)}{many}</table:table>'
        archive.writestr("content.xml", f"<office:spreadsheet>{sheet}</office:spreadsheet>")
    return {"a.ods": content.getvalue()}


def test_repeated_cells_count_unless_they_are_empty():
    assert mixbn.read(opendocument("")).rows_read == 40
    with pytest.raises(mixbn.InputError, match="too large as a workbook"):
        mixbn.read(opendocument('office:value-type="float" office:value="1"'))


def test_a_workbook_is_measured_unpacked(files, monkeypatch):
    monkeypatch.setattr(limits, "MOST_WORKBOOK_BYTES", len(files["a.xlsx"]))
    with pytest.raises(mixbn.InputError, match="too large as a workbook"):
        mixbn.read({"a.xlsx": files["a.xlsx"]})


def test_an_spss_header_that_claims_a_billion_rows(files):
    content = files["a.sav"][:80] + struct.pack("<i", 10**9) + files["a.sav"][84:]
    with pytest.raises(mixbn.InputError, match="too many rows"):
        mixbn.read({"a.sav": content})


def test_a_long_sequence_in_a_tiny_r_file():
    def numbers(*values):
        return struct.pack(f">{len(values)}i", *values)

    def symbol(name):
        return numbers(2, 1, 0x40009, len(name)) + name

    start = b"X\n" + numbers(3, 0x40400, 0x30500, 5) + b"UTF-8" + numbers(238)
    kind = symbol(b"compact_intseq") + symbol(b"base") + numbers(2, 13, 1, 13, 254)
    content = start + kind + numbers(14, 3) + struct.pack(">3d", 2e7, 1, 1) + numbers(254)
    with pytest.raises(mixbn.InputError, match="too many rows"):
        mixbn.read({"a.rds": gzip.compress(content)})


def test_a_name_that_starts_with_a_tilde_is_no_home_folder():
    with pytest.raises(mixbn.InputError, match="cannot be opened"):
        mixbn.read("~$diary.xlsx")


@pytest.mark.parametrize(("mode", "most"), [("static", 500), ("mixed", 500), ("dynamic", 20_000)])
def test_one_item_too_many(mode, most):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(8, most + 1))).add_prefix("g")
    data = mixbn.read(table, regulators=["g0"])
    with pytest.raises(mixbn.InputError, match=f"the limit is {most:,}"):
        mixbn.check(data, mode=mode)
