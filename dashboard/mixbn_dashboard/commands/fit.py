"""Sample to convergence, and write the results."""

import argparse
import sys
import time
from pathlib import Path

import mixbn
from mixbn_dashboard.commands.arguments import add_options, given

NOTHING_SAMPLED, NOT_CONVERGED = 1, 3
_POLL_SECONDS = 0.2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="The data.")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="Where to write.")
    parser.add_argument(
        "--preset", choices=list(mixbn.PRESETS), help="Start from these settings, not the defaults."
    )
    parser.add_argument("--no-report", action="store_true", help="Do not write report.html.")
    add_options(parser, mixbn.Reading, "reading")
    add_options(parser, mixbn.Settings, "settings")


def run(arguments: argparse.Namespace) -> int:
    started = time.perf_counter()
    preset = mixbn.PRESETS.get(arguments.preset, {})
    settings = mixbn.Settings(**preset | given(arguments, mixbn.Settings))
    data = mixbn.read(arguments.files, **given(arguments, mixbn.Reading))
    sampling = mixbn.start(data, settings)
    try:
        # Better to learn now than after sampling that the folder cannot be made.
        arguments.out.mkdir(parents=True, exist_ok=True)
        _watch(sampling)
    except KeyboardInterrupt:
        print("Interrupted: keeping the draws so far.", file=sys.stderr)
    finally:
        result = sampling.stop()
    if not result.steps:
        print(
            f"mixbn: {result.failure or 'Nothing was sampled.'} No file was written.",
            file=sys.stderr,
        )
        return NOTHING_SAMPLED
    report = arguments.out / "report.html"
    # An earlier report in this folder would pass for that of the new results.
    report.unlink(missing_ok=True)
    result.write(arguments.out, time.perf_counter() - started)
    if not arguments.no_report:
        from mixbn_dashboard.report import report_html

        report.write_text(report_html(result), encoding="utf-8")
    for note in result.notes:
        print(note)
    print(". ".join(result.explanation))
    print(
        f"{len(result.items)} items, {result.observations.count:,} observations, "
        f"{result.seconds:.1f} s of sampling, seed {result.settings.seed}. "
        f"The results are in {arguments.out}."
    )
    return 0 if result.converged else NOT_CONVERGED


def _watch(sampling: "mixbn.Run") -> None:
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}{postfix}"
    with tqdm(total=1, bar_format=layout, leave=False, disable=None) as bar:
        while not (latest := sampling.snapshot()).status.over:
            bar.n = sampling.progress
            bar.set_postfix_str(mixbn.describe_time_left(sampling.seconds_left), refresh=False)
            bar.set_description_str(latest.explanation.headline)
            try:
                sampling.wait(_POLL_SECONDS)
            except (TimeoutError, mixbn.RunError):
                continue
