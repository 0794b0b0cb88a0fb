"""Files whose arrays were changed, and whose seal was left out as by an earlier version."""

import functools
import io
import json
from random import Random

import numpy as np
import pytest

import mixbn
from mixbn.graph.cpdag import cpdag
from tests.helpers import small_series
from tests.results.test_saved_properties import fitted, members, zipped

SHORT = {"iterations": 12, "burn_in": 4, "thinning": 1}
SAMPLERS = {
    "auto": {"iterations": 30, "burn_in": 20},
    "tempered": SHORT | {"tempering": "always"},
    "structure": SHORT | {"sampler": "structure"},
    "order": SHORT | {"sampler": "order"},
}
KINDS = {
    **SAMPLERS,
    **{f"coupled {name}": own | {"group": "arm"} for name, own in SAMPLERS.items()},
    "exact": {"sampler": "exact"},
    "separate": SHORT | {"group": "arm", "pooling": "separate"},
}


@functools.cache
def parts_of(kind):
    knowledge = [("x0", "x1", 0, "required")]
    parts = members(fitted(small_series(3, 40), knowledge=knowledge, **KINDS[kind]).to_bytes())
    del parts["seal"]
    return parts


def altered(kind, ending, change):
    parts, content = parts_of(kind), io.BytesIO()
    name = next(name for name in parts if name.endswith(ending))
    np.save(content, change(np.load(io.BytesIO(parts[name]))))
    return {"a.mixbn": zipped(parts | {name: content.getvalue()})}


def assert_damaged(file):
    with pytest.raises(mixbn.InputError, match="damaged"):
        mixbn.load(file)


def setting(cell, value):
    def change(array):
        array[cell] = value
        return array

    return change


WRONG_FORMS = (
    lambda array: array[None],
    lambda array: np.append(array, array, axis=-1) if array.ndim else array.ravel(),
    # A single number is read as Python's, whatever its width.
    lambda array: array.astype(np.float32 if array.ndim else np.complex64),
    lambda array: (
        np.full_like(array, np.nan if array.dtype == float else 2**60, array.dtype)
        if array.dtype.itemsize == 8
        else array.astype(np.int64)
    ),
)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(12))
def test_any_array_of_another_form_is_refused(kind, seed):
    parts, random = parts_of(kind), Random(f"{kind} {seed}")
    arrays = [name for name in parts if name.endswith(".npy")]
    # Half of them in the state, which is most of what the samplers see.
    pool = random.choice([arrays, [name for name in arrays if "/state/" in name] or arrays])
    name = random.choice([name for name in pool if np.load(io.BytesIO(parts[name])).size])
    assert_damaged(altered(kind, name, random.choice(WRONG_FORMS)))


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(8))
def test_a_changed_number_is_refused_or_leaves_chains_that_can_go_on(kind, seed):
    random = Random(f"{kind} {seed}")

    def change(array):
        if array.size:
            at = random.randrange(array.size)
            small = array.dtype.itemsize == 1
            array.flat[at] = array.flat[at] == 0 if small else random.choice([0, 1, 2, 5000])
        return array

    names = [name for name in parts_of(kind) if "/state/" in name or name.startswith("target")]
    try:
        run = mixbn.Run(mixbn.load(altered(kind, random.choice(names), change)))
    except mixbn.InputError:
        return
    run.run_longer()
    for own in run.wait(60).tasks:
        assert np.isfinite(own.chains[0].accumulator.trace).all()
        for chain in own.chains:
            own.sampler.posterior.check_draws(chain.latest.unpacked_graphs())


@pytest.mark.parametrize(
    ("kind", "array", "change"),
    [
        ("auto", "state/graphs", setting((0, 0, 1), True)),  # A cycle, with the required edge.
        ("auto", "state/graphs", lambda graphs: graphs[:0]),
        ("auto", "state/sightings", setting((5, 0, 2, 2), True)),
        ("auto", "state/level", lambda level: level + 1),
        ("auto", "records/1/graphs", setting((0, 0), 0b0100_0000)),
        ("auto", "records/1/draws", lambda draws: draws + 1),
        ("auto", "records/1/scores", np.negative),
        ("auto", "target/gram", np.negative),
        ("auto", "target/allowed", np.ones_like),
        ("auto", "target/required", setting((0, 1), True)),
        ("auto", "target/fan_in", np.negative),
        ("tempered", "state/heats", np.negative),
        ("structure", "state/graph", np.zeros_like),
        ("structure", "state/graph", lambda graph: (graph * np.uint8(2)).view(np.bool_)),
        ("order", "state/order", np.zeros_like),
        ("order", "state/order", np.flip),
        ("coupled tempered", "state/strengths", setting(0, 31)),
        ("coupled structure", "state/graph", setting((1, 0, 1), True)),
        ("coupled order", "state/levels", setting(0, 1024)),
        ("coupled order", "state/orders", setting((1, 0), 3)),
        ("coupled order", "state/hypernetwork", np.ones_like),
        ("coupled order", "targets/1/required", np.zeros_like),
    ],
)
def test_what_no_chain_could_have_left_is_refused(kind, array, change):
    assert mixbn.load(altered(kind, f"{array}.npy", lambda same: same.copy("F")))
    assert_damaged(altered(kind, f"{array}.npy", change))


@pytest.mark.parametrize("change", [{"warm_up_left": -1}, {"records": 1}, {"generator": {}}])
def test_impossible_facts_about_chains_are_refused(change):
    parts = parts_of("auto")
    manifest = json.loads(parts["analysis.json"])
    manifest["chains"] = [chain | change for chain in manifest["chains"]]
    assert_damaged({"a.mixbn": zipped(parts | {"analysis.json": json.dumps(manifest)})})


def test_a_covariate_may_follow_its_child_in_a_saved_order():
    data = mixbn.read(small_series(3), items=["x0", "x1"], covariates=["x2"])
    knowledge = [("x2", "x0", 0, "required")]
    result = mixbn.fit(data, sampler="order", knowledge=knowledge, chains=8, seed=0, **SHORT)
    assert any(chain.state["order"][-1] == 2 for chain in result.chains)
    assert mixbn.load({"a.mixbn": result.to_bytes()}).draws == result.draws


def test_a_cycle_has_no_cpdag():
    with pytest.raises(ValueError, match="cycle"):
        cpdag(~np.eye(2, dtype=np.bool_))
