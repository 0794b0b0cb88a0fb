"""A posterior with two far-apart modes."""

from unittest import mock

import numpy as np
import pandas as pd

import mixbn
from tests.helpers import TEXTBOOK

SETTINGS = {"mode": "static", "fan_in": 2, **TEXTBOOK}


def chains_only():
    """A context or decorator in which "auto" runs chains, even where exact draws are cheap."""
    return mock.patch("mixbn.samplers.default._CHEAP_COST", 0)


def two_modes(seed, rows=1000, tilt=0.0):
    """Data, and settings under which the best network and its mirror image are far apart.

    Every row also appears with its items in reverse order, so the two fit equally well. `tilt` is
    the prior log odds that the first is given over the second.
    """
    rng = np.random.default_rng(seed)
    half = rng.normal(size=(rows // 2, 6)) @ (np.eye(6) + np.triu(rng.normal(size=(6, 6)), 1))
    table = pd.DataFrame(np.vstack([half, half[:, ::-1]]), columns=list("abcdef"))
    data = mixbn.read(table, items=list(table))
    settings = mixbn.Settings(prior="uniform", **SETTINGS)
    if tilt:
        links = mixbn.fit(data, settings, sampler="exact").edges
        one, other = links.loc[(links["p_link"] - 0.5).abs().idxmin(), ["from", "to"]]
        chance = 1 / (1 + np.exp(-tilt))
        settings = settings.replace(knowledge=[(one, other, 0, chance), (other, one, 0, chance)])
    return data, settings
