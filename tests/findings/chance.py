"""What a patient with unrelated items is told: python -m tests.findings.chance"""

import numpy as np
import pandas as pd

import mixbn
from tests.findings import studies
from tests.helpers import diary_of

CASES = [
    (10, 14, 0, False, 40),
    (10, 32, 0, False, 100),
    (10, 32, 0.4, False, 100),
    (10, 32, 0.4, True, 100),
    (10, 100, 0.4, False, 100),
    (20, 50, 0.4, False, 40),
    (38, 150, 0.4, False, 30),
]
"""Items, lag pairs, self-loops, whether answers are skewed and from 1 to 7, and fits."""


def told(seed, items=10, pairs=32, own=0.0, skewed=False):
    weights = np.eye(2 * items, items, -items) * own
    values = studies.series_of(np.random.default_rng(seed), weights, np.ones(items), pairs + 1)
    values = np.exp(0.6 * values + 0.5).round().clip(1, 7) if skewed else values
    result = mixbn.fit(diary_of(studies.named(values)), seed=seed)
    return {
        "present": len(mixbn.links(result).query("evidence == 'present' and kind != 'self-loop'")),
        "by_chance": mixbn.sufficiency(result).by_chance,
        "warned": "could be chance" in " ".join(mixbn.sentences(result)),
    }


if __name__ == "__main__":
    for *case, fits in CASES:
        table = pd.DataFrame(told(2000 + seed, *case) for seed in range(fits))
        shown = table.query("present > 0")
        print(
            case,
            f"{table['present'].mean():.2f} ± {table['present'].sem():.2f} present,",
            f"{table['by_chance'].mean():.2f} said; {len(shown)} of {fits} fits show a link,",
            f"and {shown['warned'].sum()} of them are warned",
        )
