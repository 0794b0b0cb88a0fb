"""Cohorts of people who differ, each with weights of their own."""

import numpy as np
import pandas as pd

import mixbn


def people(seed, count, items=4, rows=60, spread=0.2, shift=0.0, who=None, first=0):
    """A chain of same-time links with self-loops. `shift` is added to the link x0 – x1.

    The same `who` gives the same people with new answers.
    """
    traits, rng = np.random.default_rng(seed if who is None else who), np.random.default_rng([seed])
    chain = traits.normal(0.3, spread, (count, items - 1))
    own = traits.normal(0.3, spread, (count, items)).clip(-0.8, 0.8)
    chain[:, 0] += shift
    values = rng.spawn(1)[0].normal(size=(rows + 20, count, items))
    for row in range(1, len(values)):
        values[row] += own * values[row - 1]
        for item in range(1, items):
            values[row, :, item] += chain[:, item - 1] * values[row, :, item - 1]
    table = pd.DataFrame(values[20:].swapaxes(0, 1).reshape(-1, items)).add_prefix("x")
    ids = np.repeat([f"p{first + number:03}" for number in range(count)], rows)
    return table.assign(id=ids, day=np.tile(np.arange(1, rows + 1), count))


def stacked(**groups):
    return pd.concat([own.assign(group=name) for name, own in groups.items()], ignore_index=True)


def two_groups(seed, sizes=(10, 10), shift=0.0, **options):
    second = people(2 * seed + 1, sizes[1], shift=shift, first=sizes[0], **options)
    return stacked(a=people(2 * seed, sizes[0], **options), b=second)


def at_random(table, person, groups, seed):
    """The people dealt evenly to so many groups."""
    names = np.random.default_rng(seed).permutation(table[person].dropna().unique())
    return table.assign(group=table[person].map({n: f"g{i % groups}" for i, n in enumerate(names)}))


def diary(table, **options):
    items = [name for name in table if name.startswith("x")]
    return mixbn.read(table, **{"items": items, "group": "group"} | options)


def brief_fit(data, **settings):
    """The tests of a difference do not depend on the chains, so short ones will do."""
    short = {"pooling": "separate", "chains": 2, "iterations": 200, "seed": 0, "trend": "none"}
    return mixbn.fit(data, **short | settings)
