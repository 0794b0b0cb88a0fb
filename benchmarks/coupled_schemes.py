"""The thesis's figure 20: do two chains agree under each scheme for coupled groups?

python -m benchmarks.coupled_schemes [MODE ...]
"""

import argparse

import numpy as np

import mixbn

SETTINGS = mixbn.Settings(fan_in=3, max_seconds=10, **mixbn.PRESETS["textbook"])
THESIS_STEPS = 3000


def gap(result):
    return max(np.ptp(group.chain_scores, axis=0).max() for group in result.groups.values())


def strengths(result):
    return result.coupling["mean"].round(1).tolist()


def compare(settings):
    table = mixbn.simulate(mode=settings.mode, groups=3, rows=100, seed=0).table
    data, seeds = mixbn.read(table, group="group"), range(5)
    default = mixbn.fit(data, settings, seed=0)
    print(
        f"{settings.mode}, auto: {default.explanation.headline} in {default.seconds:.1f} s, "
        f"with gap {gap(default):.2f}. β is {strengths(default)}."
    )
    for sampler in ("structure", "order"):
        short = {"chains": 2, "iterations": THESIS_STEPS, "thinning": 10, "tolerance": 0}
        gaps = [gap(mixbn.fit(data, settings, sampler=sampler, seed=s, **short)) for s in seeds]
        result = mixbn.fit(data, settings, sampler=sampler, seed=0)
        apart = (result.edges[["score", "p_link"]] - default.edges[["score", "p_link"]]).abs()
        print(
            f"{sampler}: median gap {np.median(gaps):.2f} after {THESIS_STEPS} steps. "
            f"{result.explanation.headline} after {result.steps:,} steps and "
            f"{result.seconds:.1f} s, with gap {gap(result):.2f}. Beside auto, scores differ by "
            f"{apart['score'].mean():.3f} on average and {apart['score'].max():.2f} at most, and "
            f"links by {apart['p_link'].max():.2f} at most. β is {strengths(result)}."
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modes", nargs="*", default=list(mixbn.MODES))
    for mode in parser.parse_args().modes:
        compare(SETTINGS.replace(mode=mode))


if __name__ == "__main__":
    main()
