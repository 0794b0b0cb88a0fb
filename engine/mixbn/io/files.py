"""From paths or uploads to the bytes of each data file, unpacked in memory and within limits."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from mixbn.errors import InputError
from mixbn.io.limits import check_compression

MOST_BYTES = 200 * 2**20
MOST_FILES = 5000
_DECOMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}
_DATA_FILE = re.compile(r"\.(csv|tsv|txt|dat|xls[xmb]?|ods|z?sav|rda|rdata|rds)$", re.I)
_CLUTTER = re.compile(r"(^|/)(\.|__MACOSX|~\$|read.?me|code.?book|licen[cs]e)", re.I)
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def load(source: Paths | Mapping[str, bytes]) -> dict[str, bytes]:
    """The content of each file by name."""
    if isinstance(source, Mapping):
        _check_size(sum(map(len, source.values())), "The upload")
        files = {str(name): bytes(content) for name, content in source.items()}
    else:
        given = [source] if isinstance(source, str | os.PathLike) else source
        files = _read_paths([Path(path) for path in given])
    if not files:
        raise InputError("No file was given.")
    return files


def unpack(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The same files, with archives replaced by the data files in them."""
    unpacked: dict[str, bytes] = {}
    room = MOST_BYTES
    for name, content in files.items():
        with reading_of(name):
            for member, data in _members(name, content):
                room -= len(data)
                _check_size(MOST_BYTES - room, f"Unpacked, '{base_name(name)}'")
                unpacked[f"{name}/{member}" if member in unpacked else member] = data
    return unpacked


def base_name(name: str) -> str:
    return PurePosixPath(name.replace("\\", "/")).name


@contextmanager
def reading_of(name: str) -> Iterator[None]:
    """Parsers fail on damaged files in ways they do not list; each becomes one message."""
    try:
        yield
    except InputError:
        raise
    except BaseException as error:
        # The workbook parser's panic is no Exception, and has no name to import.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        detail = " ".join(str(error).split())[:160] or type(error).__name__
        raise InputError(
            f"'{base_name(name)}' cannot be read. It may be damaged, cut off, locked with a "
            f"password or not a table ({detail})."
        ) from error


def _read_paths(paths: list[Path]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    room = MOST_BYTES
    for path in paths:
        # Unlike Path's own, this leaves a name such as ~$diary.xlsx alone.
        whole = Path(os.path.expanduser(path))  # noqa: PTH111
        _check_allowed(whole)
        try:
            with whole.open("rb") as file:
                files[str(path)] = file.read(room + 1)
        except OSError as error:
            raise InputError(f"'{path}' cannot be opened: {error.strerror}.") from error
        room -= len(files[str(path)])
        _check_size(MOST_BYTES - room, f"'{path.name}'" if len(paths) == 1 else "The data")
    return files


def _check_allowed(path: Path) -> None:
    """A server sets this, so that nothing typed or uploaded can name one of its files."""
    folder = os.environ.get("MIXBN_ONLY_FOLDER")
    if folder and not Path(os.path.realpath(path)).is_relative_to(Path(folder).resolve()):
        raise InputError("Files on the server cannot be opened from here. Upload the file.")


def _decompressed(name: str, content: bytes) -> tuple[str, bytes]:
    for magic, module in _DECOMPRESSORS.items():
        if content.startswith(magic):
            with module.open(io.BytesIO(content)) as stream:
                return re.sub(r"\.(gz|bz2|xz)$", "", name), stream.read(MOST_BYTES + 1)
    return name, content


def _members(name: str, content: bytes) -> Iterator[tuple[str, bytes]]:
    archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK\x03\x04") else None
    if archive is None or _WORKBOOK_PARTS.intersection(archive.namelist()):
        yield _decompressed(name, content)
        return
    entries = [
        entry
        for entry in archive.infolist()
        if _DATA_FILE.search(entry.filename) and not _CLUTTER.search(entry.filename)
    ]
    if not 0 < len(entries) <= MOST_FILES:
        raise InputError(
            f"'{base_name(name)}' holds {len(entries):,} data files (CSV, Excel, SPSS or R); "
            f"it needs between 1 and {MOST_FILES:,}."
        )
    _check_size(sum(entry.file_size for entry in entries), f"Unpacked, '{base_name(name)}'")
    for entry in entries:
        check_compression(base_name(name), entry)
        with archive.open(entry) as member:
            # R compresses its files itself.
            yield _decompressed(entry.filename, member.read(entry.file_size + 1))


def _check_size(size: int, what: str) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{what} is larger than {MOST_BYTES // 2**20} MB. Save only the columns you need."
        )
