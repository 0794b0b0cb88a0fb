"""Write simulated data and, beside it, the true network."""

import argparse
from pathlib import Path

import mixbn
from mixbn_dashboard.commands.shared import add_options, given


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="FILE",
        help="Where to write the data, as NAME.csv. The true network goes to NAME.truth.csv.",
    )
    add_options(parser, mixbn.Simulation, "what to simulate")


def run(arguments: argparse.Namespace) -> int:
    simulated = mixbn.simulate(**given(arguments, mixbn.Simulation))
    truth_path = simulated.save(arguments.out)
    rows, seed = len(simulated.table), simulated.options.seed
    print(f"Wrote {rows:,} simulated rows to {arguments.out} (seed {seed}).")
    print(f"Wrote the true network, {len(simulated.truth):,} edges, to {truth_path}.")
    return 0
