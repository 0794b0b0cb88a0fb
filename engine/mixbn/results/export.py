"""Tables and files, safe against spreadsheets' formulas and against a full disk."""

import os
import tempfile
from pathlib import Path
from typing import Any

_FORMULA_START = r"^(?=[=+\-@\t\r])"


def table_csv(table: Any) -> str:
    """An apostrophe keeps a name like =1+1 from being a formula in a spreadsheet."""
    texts = table.select_dtypes(exclude=["number", "bool"])
    safe = {name: texts[name].str.replace(_FORMULA_START, "'", regex=True) for name in texts}
    header = table.columns.str.replace(_FORMULA_START, "'", regex=True).tolist()
    return str(
        table.assign(**safe).to_csv(
            index=False, header=header, float_format="%.6g", lineterminator="\n"
        )
    )


def write_atomically(path: Path, content: bytes) -> None:
    """A failure, such as a full disk, leaves any earlier file as it was."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".mixbn-") as scratch:
        draft = Path(scratch, path.name)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
