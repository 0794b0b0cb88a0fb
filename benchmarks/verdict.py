"""Is "Converged" true where the exact answer is known? python -m benchmarks.verdict

The Markov chains are on trial, so they run also where "auto" would make independent draws.
"""

import itertools

import numpy as np

import mixbn
from tests.samplers.modes import chains_only, two_modes

MOST_SECONDS = 20


def simulated(settings, **options):
    return mixbn.read(mixbn.simulate(**options).table), mixbn.Settings(**settings)


def families():
    """Each is a name, and the problem for a seed."""
    yield (
        "patient, 10 items",
        lambda seed: simulated(
            {}, network="symptoms", days=14 + seed, beeps=5, missed=0.2, likert=7, seed=seed
        ),
    )
    for mode, rows, fan_in in [("mixed", 100, 3), ("mixed", 2000, 3), ("static", 1000, None)]:
        settings = {"mode": mode, "fan_in": fan_in}
        yield (
            f"RAF, {mode}, {rows} rows, fan-in {fan_in}",
            (
                lambda seed, settings=settings, rows=rows: simulated(
                    settings, mode=settings["mode"], rows=rows, seed=seed
                )
            ),
        )
    for rows, tilt in itertools.product((300, 3000), (0.0, 1.7)):
        yield (
            f"two modes, {rows} rows, log odds {tilt}",
            (lambda seed, rows=rows, tilt=tilt: two_modes(seed, rows, tilt)),
        )


@chains_only()
def main(seeds=20):
    print("| Problems | Converged | Within 0.05 | Largest error | Tempered | Median s |")
    for name, problem in families():
        errors, tempered, seconds = [], 0, []
        for seed in range(seeds):
            data, settings = problem(seed)
            exact = mixbn.fit(data, settings, sampler="exact", seed=seed)
            result = mixbn.fit(data, settings, seed=seed, max_seconds=MOST_SECONDS)
            tempered += result.replicas > 1
            seconds.append(result.seconds)
            if result.converged:
                errors.append(np.abs(result.scores - exact.scores).max())
        within = sum(error <= 0.05 for error in errors)
        print(
            f"| {name} | {len(errors)} of {seeds} | {within} | {max(errors):.3f} | {tempered} "
            f"| {np.median(seconds):.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
