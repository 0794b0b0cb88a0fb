"""Groups small enough to enumerate, and the comparison with that enumeration."""

import numpy as np
import pandas as pd

import mixbn
from tests import naive
from tests.helpers import assert_matches, by_edge, small_series
from tests.samplers.coupled import naive_groups


def tiny_groups(nodes=3, rows=30, strengths=(0.6, 0.45, 0.0), seed=0):
    return {
        f"g{at}": small_series(nodes, rows, seed + at, strength)
        for at, strength in enumerate(strengths)
    }


def grouped_diary(tables):
    stacked = pd.concat(table.assign(arm=name, id=name) for name, table in tables.items())
    return mixbn.read(stacked, items=list(tables["g0"]), id="id", group="arm")


def enumerate_like(result, **options):
    """From the rows that the result was fitted to, under its settings."""
    settings, items = result.settings, list(result.items)
    chances = naive.prior_chances(len(items), settings.mode, settings.self_loops, settings.prior)
    for parent, child, lag, chance in settings.knowledge:
        chances[items.index(parent) + lag * len(items), items.index(child)] = chance
    prepared = [group.observations for group in result.groups.values()]
    moments = [(seen.effective_count, seen.mean, seen.scatter) for seen in prepared]
    return naive_groups.posterior(moments, chances, settings.fan_in, **options)


def assert_matches_enumeration(result, **options):
    answer = enumerate_like(result, **options)
    for at, group in enumerate(result.groups.values()):
        assert_matches(group, answer.scores[at], answer.arrows[at], most_error=0.012)
    shared = result.hypernetwork
    exact = by_edge(result.problem, answer.hypernetwork)
    np.testing.assert_array_less(
        abs(shared["probability"] - exact), 4.5 * shared["mc_error"] + 3e-4
    )
    np.testing.assert_allclose(result.coupling["mean"], answer.couplings, atol=0.7)
