"""Notes with a code are strings like any other, and keep their code when saved."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import mixbn
from mixbn.notes import Code, Note, code_of, with_code
from tests.diaries import cohort


def test_a_note_is_its_text():
    note = Note("Some words.", Code.NOT_FINITE)
    assert (note, repr(note), json.dumps(note)) == ("Some words.", "'Some words.'", '"Some words."')
    assert code_of(pickle.loads(pickle.dumps(note))) is Code.NOT_FINITE
    assert with_code(["Some words.", note], Code.NOT_FINITE, Code.NO_HEADER) == [note]


def test_the_hint_at_genes_in_rows_has_its_code_in_a_diary_a_saved_one_and_an_error():
    values = np.random.default_rng(0).normal(size=(30, 4))
    genes = pd.DataFrame(values, columns=["0h", "2h", "4h", "8h"]).add_prefix("gene", axis=0)
    diary = mixbn.read(genes)
    assert diary.hints == [diary.notes[0]] == mixbn.Diary.from_bytes(diary.to_bytes()).hints
    with pytest.raises(mixbn.UnsettledError) as caught:
        mixbn.read(genes, id="nobody")
    assert caught.value.code is Code.GENES_IN_ROWS
    with pytest.raises(mixbn.UnsettledError) as caught:
        mixbn.read(cohort(0, 2, 10), id="nobody")
    assert caught.value.code is None
