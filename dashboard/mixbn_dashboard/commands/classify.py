"""Predict each person's group without them, or that of new patients."""

import argparse
from pathlib import Path

import mixbn
from mixbn_dashboard.commands import shared
from mixbn_dashboard.commands.shared import Exit, fail


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="The cohort's data.")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="Where to write.")
    parser.add_argument(
        "--new",
        action="append",
        type=Path,
        metavar="FILE",
        help="Also classify the people in this file. Give it once for each file.",
    )
    shared.add_settings(parser, "settings (all three modes, unless --mode is given)")


def run(arguments: argparse.Namespace) -> int:
    data = shared.read(arguments)
    if not data.groups:
        raise mixbn.InputError("Name the column that holds the groups.", option="group")
    # Better to learn now than after sampling that the folder cannot be made.
    arguments.out.mkdir(parents=True, exist_ok=True)
    try:
        cohort, *new = outcomes = _classify(data, arguments)
    except (KeyboardInterrupt, mixbn.RunError) as error:
        return fail(f"{str(error) or 'Interrupted'}. No file was written.", Exit.NOTHING_SAMPLED)
    for outcome in outcomes:
        outcome.write(arguments.out)
    print(*dict.fromkeys(note for outcome in outcomes for note in outcome.notes), sep="\n")
    for total in cohort.error_rates.query("group == ''").to_dict("records"):
        print(
            f"\nThe {total['mode']} model got {total['errors']:,} of {total['people']:,} wrong "
            f"({total['error_rate']:.0%}; 95% interval {total['low']:.0%} to {total['high']:.0%})."
        )
        print(cohort.confusion(total["mode"]).to_string())
    for outcome in new:
        table = outcome.predictions[["id", "mode", "predicted", "probability", "settled"]]
        print(f"\nNew people:\n{table.to_string(index=False, float_format='{:.2f}'.format)}")
    print(f"\nSeed {cohort.settings.seed}. The results are in {arguments.out}.")
    return 0 if all(outcome.converged for outcome in outcomes) else Exit.NOT_CONVERGED


def _classify(data: "mixbn.Diary", arguments: argparse.Namespace) -> "list[mixbn.Classification]":
    changes, new = shared.chosen_settings(arguments), []
    with shared.progress_bar(", {remaining} left") as bar:

        def show(share: float) -> None:
            bar.update(share - bar.n)

        if arguments.new:  # First, so that a fault in this file shows at once.
            bar.set_description_str("Classifying new people")
            new = [mixbn.classify_new(data, arguments.new, progress=show, **changes)]
            changes["seed"] = new[0].settings.seed
            bar.reset()
        bar.set_description_str("Leaving out each person")
        return [mixbn.classify(data, progress=show, **changes), *new]
