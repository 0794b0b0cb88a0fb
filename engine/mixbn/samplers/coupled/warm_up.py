"""Holds β down during the warm-up of the thesis's coupled schemes.

Their moves change one group at a time. Once a strong coupling has formed, the groups hold each
other to whatever network they have, so each should find a good one first.
"""

import numpy as np

from mixbn.arrays import Ints
from mixbn.model.coupling import COUPLINGS

_LAST_CEILING = 6.0


def highest_levels(first: int, draws: int, warm_up: int) -> Ints:
    """For each of the next draws, the highest level that a β may take."""
    done = np.arange(first, first + draws)
    rising = np.searchsorted(COUPLINGS, _LAST_CEILING * done / max(warm_up, 1))
    return np.where(done < warm_up, rising, len(COUPLINGS) - 1)
