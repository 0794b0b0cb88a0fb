"""How far a weight of all rows pooled may lie from that of the average person.

Where people's lagged weights differ, pooling counts their differences as shocks. That weakens the
other links, and strengthens self-loops, by about the share of the variance that it is. Robust
weights take a little from every link too. More people cure neither, so intervals allow for both.
"""

import numpy as np

from mixbn.compiling import Floats
from mixbn.preprocess.observations import Observations

_ROBUST_LOSS = 0.02
_MOST_SHARE = 0.08
"""A design effect has other causes too, such as rare answers, which add up over many items."""


def pooling_factors(seen: Observations, count: int) -> Floats:
    """[draw]: what to multiply each draw's weights by. They come in pairs with a mean of 1."""
    rows, share = seen.rows, 0.0
    if rows.lagged and len(seen.people) > 1 and rows.recipe.preparation.effective_size:
        sizes = rows.sizes[1].by_link[: rows.items, : rows.items].clip(1)
        share = len(seen.people) * np.sum(1 / sizes - 1 / len(rows.whole)) / rows.items
    spread = np.hypot(min(share, _MOST_SHARE), _ROBUST_LOSS * rows.recipe.preparation.robust)
    errors = np.random.default_rng(0).normal(0, spread, (count, 1)) * [1, -1]
    return np.asarray(1 + errors.ravel()[:count])
