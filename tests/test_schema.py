"""Saved files keep their names, whatever the engine calls its fields."""

import dataclasses
import io
import json
import zipfile
from types import SimpleNamespace

import pytest

import mixbn
from mixbn import schema
from mixbn.diary.roles import Roles
from mixbn.diary.schedule import Schedule
from mixbn.diary.timeline import LedgerStep
from mixbn.model.bge import SufficientStatistics
from mixbn.model.graph_prior import GraphPrior
from mixbn.run.accumulator import Accumulator
from mixbn.samplers.nodewise.block import Estimates
from tests.results.test_kept_files import FOLDER

TYPES = {
    Roles: schema.ROLES,
    Schedule: schema.SCHEDULE,
    LedgerStep: schema.LEDGER_STEP,
    mixbn.Presentation: schema.PRESENTATION,
    GraphPrior: schema.GRAPH_PRIOR,
    SufficientStatistics: schema.STATISTICS,
    Accumulator: schema.ACCUMULATOR,
    Estimates: schema.TARGET_ESTIMATES,
}


@pytest.mark.parametrize("kind", TYPES)
def test_every_field_is_saved(kind):
    names = getattr(kind, "_fields", None) or [field.name for field in dataclasses.fields(kind)]
    assert sorted(TYPES[kind].fields.values()) == sorted(names)


def test_a_renamed_field_keeps_its_name_in_the_file():
    renamed = schema.Schema("gram freedom", freedom="degrees_of_freedom")
    fields = {"gram": 1, "degrees_of_freedom": 2}
    assert renamed.saved(SimpleNamespace(**fields)) == {"gram": 1, "freedom": 2}
    assert renamed.restored({"gram": 1, "freedom": 2}) == fields


def names_in(content):
    file = zipfile.ZipFile(io.BytesIO(content))
    manifest, diary = (json.loads(file.read(name)) for name in ("analysis.json", "diary"))
    return [*map(set, (file.namelist(), manifest, manifest["presentation"], diary, diary["roles"]))]


@pytest.mark.parametrize("name", ["2_by_target", "2_coupled", "2_separate", "3_adjusted"])
def test_a_file_is_saved_again_under_the_names_that_it_had(name):
    path = FOLDER / f"format_{name}.mixbn"
    assert names_in(mixbn.load(path).to_bytes()) == names_in(path.read_bytes())
