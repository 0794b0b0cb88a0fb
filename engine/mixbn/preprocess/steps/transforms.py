"""The optional transforms for skewed items."""

import numpy as np
import pandas as pd
from scipy import special

from mixbn.arrays import Floats


def transformed(values: Floats, transform: str) -> Floats:
    if transform == "log":
        lowest = np.fmin.reduce(values, axis=0)
        # An item that reaches zero or below is first shifted to start at 1.
        return np.log(np.where(lowest > 0, values, values - lowest + 1))
    if transform == "rank-normal":
        frame = pd.DataFrame(values)
        return np.asarray(special.ndtri(((frame.rank() - 0.5) / frame.count()).to_numpy()))
    return values


def transformed_like(values: Floats, reference: Floats, transform: str) -> Floats:
    """The transform that `reference` gets. An answer beyond its range counts as the nearest end."""
    if transform == "none":
        return values
    if transform == "log":
        lowest = np.fmin.reduce(reference, axis=0)
        return transformed(np.vstack([lowest, values.clip(lowest)]), transform)[1:]
    ordered = np.sort(reference, axis=0)
    counts = np.sum(~np.isnan(ordered), axis=0)
    curves = zip(values.T, ordered.T, transformed(ordered, transform).T, counts, strict=True)
    return np.column_stack([np.interp(new, x[:n], y[:n]) for new, x, y, n in curves])
