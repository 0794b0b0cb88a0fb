"""Stop ends the work itself, however long a table or a single draw would take."""

import threading
import weakref
from concurrent.futures import CancelledError

import numpy as np
import pandas as pd
import pytest

import mixbn
from mixbn._numba.cancellation import current_alarm, watching
from mixbn.model.coupled_posterior import couple
from mixbn.problems.single import NetworkProblem
from mixbn.run import workers
from mixbn.samplers import dynamic_programming, parent_sets
from mixbn.samplers.base import Stepper
from mixbn.samplers.factory import make_sampler
from tests.helpers import COUPLED_SAMPLERS, diary_of, small_series, wait_until

DATA = diary_of(small_series(5))


def sampler_of(name, coupled, **options):
    settings = mixbn.Settings(sampler=name, **options)
    posterior = NetworkProblem.build(DATA, settings).posterior
    return make_sampler(couple(posterior, [posterior] * 2) if coupled else posterior, settings)


@pytest.mark.parametrize("options", [{"sampler": "order"}, {"sampler": "exact"}, {"fan_in": 2}])
def test_stop_ends_the_building_of_tables_and_frees_them(options, monkeypatch):
    unbroken = mixbn.fit(DATA, seed=1, **options)
    fill, tables, stopped = parent_sets._fill, [], threading.Event()

    def held(posterior, table, *rest):
        tables.append((weakref.ref(table.cumulative), threading.current_thread()))
        stopped.wait(60)
        fill(posterior, table, *rest)

    monkeypatch.setattr(parent_sets, "_fill", held)
    run = mixbn.start(DATA, seed=1, **options)
    table, builder = wait_until(lambda: tables)[0]
    run.stop()
    stopped.set()
    builder.join(60)
    assert (len(tables), table(), run.snapshot().status) == (1, None, "stopped")
    run.run_longer()
    pd.testing.assert_frame_equal(run.wait().edges, unbroken.edges, check_exact=True)


def test_the_time_limit_ends_a_draw_that_would_take_hours(monkeypatch):
    run = mixbn.Run(mixbn.fit(DATA, sampler="structure", burn_in=0, max_seconds=0.05))
    before = run.snapshot()
    before.tasks[0].sampler.thinning = 10**11
    monkeypatch.setattr("mixbn.run.run._GRACE_SECONDS", 0)
    run.run_longer()
    result = run.wait(120)
    assert (result.status, result.draws) == ("stopped", before.draws)
    assert result.seconds >= before.seconds + 0.05


def test_the_tables_of_coupled_groups_are_cancelled_too():
    with watching(lambda: True), pytest.raises(CancelledError):
        sampler_of("order", coupled=True).prepare()


def test_sums_over_layers_do_not_depend_on_their_pieces(monkeypatch):
    whole, pieces = sampler_of("exact", False), sampler_of("exact", False)
    whole.prepare()
    monkeypatch.setattr(dynamic_programming, "_SETS_AT_ONCE", 3)
    pieces.prepare()
    np.testing.assert_array_equal(pieces.exact_arrows, whole.exact_arrows)


@pytest.mark.parametrize("coupled", [False, True])
@pytest.mark.parametrize("name", COUPLED_SAMPLERS)
def test_a_draw_that_would_take_hours_ends_when_nobody_waits(name, coupled):
    sampler = sampler_of(name, coupled)
    sampler.prepare()
    chain = Stepper(sampler, np.random.default_rng(0))
    chain.draw(1)
    sampler.thinning, began, ended = 10**11, threading.Event(), threading.Event()

    def draw(_):
        began.set()
        with pytest.raises(CancelledError):
            chain.draw(1)
        ended.set()

    with watching(began.is_set), pytest.raises(CancelledError):
        workers.run_all(draw, [None], 1)
    assert ended.wait(60)
    assert not current_alarm()[0]
