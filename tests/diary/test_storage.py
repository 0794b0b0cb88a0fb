"""The saved form of a diary."""

import numpy as np
import pytest

import mixbn
from tests.diaries import esm

# Released: never edit it. A later version adds a document of its own.
VERSION_1 = b"""{"version":1,"name":"diary.csv","rows_read":6,"notes":["A note."],
"reading":{"beep":"none"},"roles":{"id":"who","day":"date","time":"hour"},
"keys":{"id":{"kind":"text","values":["a","a","a","a","a"]},
"day":{"kind":"moment","values":[86400000000,86400000000,86400000000,86400000000,null]},
"time":{"kind":"time-of-day","values":[32400000000,43200000000,54000000000,64800000000,0]}},
"answers":{"sad":[1,3,2,6,null],"calm":[0.5,4,1,2,3]}}"""


@pytest.mark.parametrize("clock", [["day", "beep"], ["time"], []])
def test_a_restored_diary_prepares_identically(clock):
    frame = esm()[["id", *clock, "sad", "müde", "calm"]].assign(comment="private")
    frame.loc[4, "sad"] = 9999
    diary = mixbn.read(frame, missing_codes=["0"])
    restored = mixbn.Diary.from_bytes(diary.to_bytes())
    found, expected = (mixbn.prepare(each, lagged=True) for each in (restored, diary))
    assert np.array_equal(found.scatter, expected.scatter)
    assert (found.ledger, found.notes) == (expected.ledger, expected.notes)
    assert (restored.roles, restored.notes) == (diary.roles, diary.notes)
    assert restored.reading.to_dict() == diary.reading.to_dict()
    assert restored.with_options(items=["sad", "calm"]).roles.id == "id"
    assert b"private" not in diary.to_bytes()


def test_the_first_version_still_opens():
    diary = mixbn.Diary.from_bytes(VERSION_1)
    assert (diary.name, diary.rows_read, diary.roles.time) == ("diary.csv", 6, "hour")
    assert diary.answers.to_numpy().tolist() == [[1, 0.5], [3, 4], [2, 1], [6, 2]]
    assert mixbn.prepare(diary, lagged=True).count == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [(VERSION_1[:90], "damaged"), (b"[]", "damaged"), (b'{"version":3}', "newer mixbn")],
)
def test_a_bad_saved_diary_gets_a_message(content, cause):
    with pytest.raises(mixbn.InputError, match=cause):
        mixbn.Diary.from_bytes(content)
