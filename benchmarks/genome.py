"""Time and memory at genome scale: python -m benchmarks.genome [DATA] [--method NAME]"""

import argparse
import resource
import time
from pathlib import Path

import mixbn
from mixbn.run import precompile
from tests.samplers.nodewise.cases import genes, start_by_target

PAPER = mixbn.PRESETS["ingham"]
METHODS = {
    "paper": PAPER,
    "paper-exact": PAPER | {"sampler": "exact"},
    "paper-chains": PAPER | {"sampler": "structure"},
    "defaults": {"mode": "dynamic"},
}


def timed(label, work):
    started, used = time.perf_counter(), time.process_time()
    outcome = work()
    wall, cpu = time.perf_counter() - started, time.process_time() - used
    print(f"{label}: {wall:.2f} s, and {cpu:.2f} s of processor time", flush=True)
    return outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="Else 23 × 10,000 are simulated.")
    parser.add_argument("--method", choices=METHODS, default="paper")
    parser.add_argument("--against", choices=METHODS, help="Also compare with this method.")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for exact in (True, False):
        precompile.do_once({precompile.for_targets(exact)})
    source = arguments.data or genes(10_000, rows=30, regulators=23)
    roles = {} if arguments.data else {"regulators": list(source.columns[:23])}
    data = timed("Reading", lambda: mixbn.read(source, **roles))

    def fit(method, seed):
        return start_by_target(data, **METHODS[method], seed=seed).wait()

    result = timed("Fitting", lambda: fit(arguments.method, arguments.seed))
    edges = timed("The edge table", lambda: result.edges)
    timed("The strongest edges", result.strongest)
    timed("The regulators", lambda: result.regulators)
    timed("A neighbourhood", lambda: result.neighbourhood(result.items[0]))
    print(f"{result}, {len(edges):,} edges, {result.steps:,} steps a chain")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
    print(f"Saved: {len(timed('Saving', result.to_bytes)) / 2**20:.1f} MB")
    if arguments.against:
        other = timed("Fitting again", lambda: fit(arguments.against, arguments.seed + 1))
        print(f"Largest difference: {abs(edges['score'] - other.edges['score']).max():.3f}")


if __name__ == "__main__":
    main()
