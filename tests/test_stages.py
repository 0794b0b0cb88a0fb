"""A table passes each stage from bytes to statistics once."""

import sys
import weakref
from collections import Counter
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest

import mixbn
from mixbn.io import cells
from tests.diaries import cohort

ENGINE = str(Path(mixbn.__file__).parent)
STAGES = {
    "table": ("io/files.py", "io/formats.py", "io/delimited.py", "io/header.py"),
    "diary": ("diary/structure/",),
    "statistics": ("preprocess/",),
}
CELLS = ("io/cells.py", "io/column.py", "io/dates.py", "io/table.py")
STEPS = [
    "load",
    "parse",
    "find_structure",
    "assign_keys",
    "build_schedule",
    "choose_items",
    "build_timeline",
    "Standardiser.fit_transform",
    "adjust",
]
MARKED = ["1.25 %", "forgot"]


@contextmanager
def traced():
    """The engine's calls, as (file, function), and the cells read."""
    calls, read = [], Counter()

    def note(frame, event, _):
        code = frame.f_code
        if event == "call" and code.co_filename.startswith(ENGINE):
            calls.append((code.co_filename[len(ENGINE) + 1 :].replace("\\", "/"), code.co_qualname))
            if code is cells.word.__code__:
                read[frame.f_locals["cell"]] += 1

    sys.setprofile(note)
    try:
        yield calls, read
    finally:
        sys.setprofile(None)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """The marked cells lie below the first rows, from which the layout is guessed."""
    frame = cohort(0, people=8, days=80)[["id", "day", "sad", "calm", "tired"]].round(4)
    frame["group"] = np.where(frame["id"] < 4, "Group A", "Group B")
    frame = frame.astype(str)
    frame.loc[550, ["sad", "calm"]] = MARKED
    path = tmp_path_factory.mktemp("stages") / "diary.csv"
    frame.to_csv(path, index=False)
    return path


@pytest.mark.parametrize("group", [None, "group"])
def test_a_fit_and_its_description_run_each_stage_once(path, group):
    def analyse():
        result = mixbn.fit(mixbn.read(path, group=group), seed=0, mode="dynamic")
        for described in (result, *result.groups.values()):
            mixbn.methods(described), mixbn.baselines(described)

    analyse()  # Importing and compiling would be traced too.
    with traced() as (calls, read):
        analyse()
    stages = [name for file, _ in calls for name, files in STAGES.items() if file.startswith(files)]
    assert [name for name, _ in groupby(stages)] == list(STAGES)
    assert [name for _, name in calls if name in STEPS] == STEPS
    prepared = next(at for at, (file, _) in enumerate(calls) if file.startswith("preprocess/"))
    assert not [call for call in calls[prepared:] if call[0].startswith(CELLS)]
    assert [read[cell] for cell in MARKED] == [1, 1]


def test_other_roles_need_no_cell_to_be_read_again(path):
    diary = mixbn.read(path)
    with traced() as (calls, read):
        diary.with_options(items=["sad", "calm"])
    assert "parse" not in {name for _, name in calls}
    assert [read[cell] for cell in MARKED] == [0, 0]


def test_a_preparation_is_shared_only_while_it_is_held_and_its_options_are_the_same(path):
    diary, preparation = mixbn.read(path), mixbn.Preparation()
    cleaned = mixbn.clean(diary, preparation, lagged=True)
    assert mixbn.prepare(diary, mixbn.Settings(), lagged=True).cleaned is cleaned
    assert mixbn.clean(diary, preparation, lagged=False) is not cleaned
    preparation.robust = False
    assert mixbn.clean(diary, preparation, lagged=True) is not cleaned
    assert cleaned.rows.preparation.robust
    held = weakref.ref(cleaned)
    del cleaned
    assert held() is None
