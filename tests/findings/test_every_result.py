"""Every finding on every kind of result, and one clear error for bad input."""

import pytest

import mixbn
from tests.findings import studies

FINDINGS = [
    *("links", "sentences", "strengths", "loops", "clustered", "layout"),
    *("edges_xlsx", "graphml", "command", "methods"),
]
BAN = [(one, other, 0, "forbidden") for one, other in (("x0", "x1"), ("x1", "x0"))]


@pytest.mark.slow
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "settings",
    [
        {"mode": "static", "knowledge": BAN},
        {"mode": "static", "sampler": "order", "knowledge": BAN[:1]},
        {"mode": "dynamic", "sampler": "exact", "self_loops": False},
        {"sampler": "structure", "iterations": 500, "thinning": 100, "fan_in": 1},
        {"max_seconds": 1e-9, "missing": "moving-average"},
    ],
)
def test_two_items_of_noise(settings):
    result = mixbn.fit(studies.noise(0, items=2), seed=0, **settings)
    result = mixbn.load({"a.mixbn": result.to_bytes()})
    for name in FINDINGS:
        getattr(mixbn, name)(result)
    static = result.settings.mode == "static"
    assert len(mixbn.what_if(result, "x0", 2).table) == (2 if static else 6)
    assert len(mixbn.edge_data(result, "x0", "x1", int(not static))) == result.observations.count
    assert len(mixbn.compare(result, result)) == len(mixbn.links(result))
    assert ("not settled" in mixbn.sentences(result)[0]) != result.converged
    assert mixbn.sufficiency(result).level == "little"
    assert mixbn.forecast_check(result).headline.startswith("No network clearly beats")
    assert not mixbn.sensitivity(result).table["holds"].any()


def test_before_the_first_draw(small):
    result = mixbn.Result(small.problem.new_tasks(), problem=small.problem)
    assert mixbn.links(result)["probability"].isna().all()
    assert len(mixbn.layout(result)) == 3
    for name in ("strengths", "loops", "sensitivity", "traces_netcdf"):
        with pytest.raises(mixbn.InputError, match="Run longer"):
            getattr(mixbn, name)(result)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda r: mixbn.check(r.data, mixbn.Settings(iterations=5, burn_in=9)), "leave no draw"),
        (lambda r: mixbn.what_if(r, "x9"), "not one of the items"),
        (lambda r: mixbn.what_if(r, "x0", steps=-1), "'steps' must be"),
        (lambda r: mixbn.sentences(r, most="3"), "'most' must be"),
        (lambda r: mixbn.loops(r, least=0), "'least' must be"),
        (lambda r: mixbn.edge_data(r, "x0", "x0", 0), "has no edge"),
        (lambda r: mixbn.edge_data(r, "x0", "x1", 2), "has no edge"),
        (lambda r: mixbn.sensitivity(r, seconds=0), "'seconds' must be"),
        (lambda r: r.presented(colour="red"), "not 'colour'"),
        (lambda r: r.presented(labels={"x9": "Sad"}), "Not among the items"),
        (lambda r: r.presented(labels={"x0": "x1"}), "cannot share"),
        (lambda r: r.presented(positions={"x0": 1}), "positions to"),
        (lambda r: r.presented(positions={"x0": (0, float("nan"))}), "finite"),
        (lambda r: r.presented(threshold=2), "between 0 and 1"),
    ],
)
def test_bad_input(small, call, message):
    with pytest.raises(mixbn.InputError, match=message):
        call(small)
