"""Sample to convergence, and write the results."""

import argparse
import contextlib
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import mixbn
from mixbn_dashboard.commands import shared
from mixbn_dashboard.commands.shared import Exit, fail

_POLL_SECONDS = 0.2
_TOO_EARLY = "Interrupted before sampling. No file was written."
_ANALYSIS, _EDGES, _SUMMARY = "analysis.mixbn", "edges.csv", "summary.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="The data.")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="Where to write.")
    parser.add_argument("--no-report", action="store_true", help="Do not write report.html.")
    parser.add_argument(
        "--identifiers", action="store_true", help="Let the report name people and the data file."
    )
    shared.add_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    started, out = time.perf_counter(), arguments.out
    try:
        from mixbn_dashboard import kinds

        said, sampling = _start(arguments)
        kind = kinds.of(sampling.snapshot())
    except KeyboardInterrupt:
        return fail(_TOO_EARLY, Exit.INTERRUPTED)
    try:
        # Better to learn now than after sampling that the folder cannot be made.
        out.mkdir(parents=True, exist_ok=True)
        _watch(sampling)
    except KeyboardInterrupt:
        if not kind.has_scores(sampling.snapshot()):
            sampling.stop()
            return fail(_TOO_EARLY, Exit.INTERRUPTED)
        print("Interrupted: keeping the draws so far.", file=sys.stderr)
    except OSError:
        sampling.stop()
        raise
    with _deaf_to_ctrl_c():
        result = sampling.stop()
        if not kind.has_scores(result):
            reason = result.failure or "Nothing was sampled."
            return fail(f"{reason} No file was written.", Exit.NOTHING_SAMPLED)
        if failure := _save(result, out):
            return fail(failure, Exit.NOT_WRITTEN)
    try:
        _write_findings(result, arguments, time.perf_counter() - started)
        lines = [note for note in result.notes if note not in said]
        print(*lines, ". ".join(result.explanation), sep="\n")
        print(
            f"{kinds.size(result)}, {result.seconds:.1f} s of sampling, "
            f"seed {result.settings.seed}. The results are in {out}."
        )
    except KeyboardInterrupt:
        return fail(
            f"Interrupted. The analysis is in {out}, but not all its tables.", Exit.INTERRUPTED
        )
    except OSError as error:
        rest = f"The analysis is in {out}, but the rest could not be written"
        return fail(f"{rest}: {error.strerror or error}.", Exit.NOT_WRITTEN)
    return 0 if result.converged else Exit.NOT_CONVERGED


def _start(arguments: argparse.Namespace) -> "tuple[list[str], mixbn.Run[Any]]":
    """Whatever is known to be amiss with the data is said before the wait."""
    settings = shared.settings_of(arguments)
    data = shared.read(arguments)
    cleaned = mixbn.clean(data, settings, lagged=mixbn.MODES[settings.mode].lagged)
    notes = [*data.notes, *cleaned.notes]
    for note in notes:
        print(note, flush=True)
    return notes, mixbn.start(data, settings)


def _watch(sampling: "mixbn.Run[Any]") -> None:
    with shared.progress_bar("{postfix}") as bar:
        while not (latest := sampling.snapshot()).status.over:
            bar.n = sampling.progress
            bar.set_postfix_str(mixbn.describe_time_left(sampling.seconds_left), refresh=False)
            bar.set_description_str(latest.explanation.headline)
            try:
                sampling.wait(_POLL_SECONDS)
            except (TimeoutError, mixbn.RunError):
                continue


def _save(result: "mixbn.AnyResult", out: Path) -> str:
    """Save the analysis. If that fails, say why, and where the draws are."""
    from mixbn_dashboard.content.exports import REPORT
    from mixbn_dashboard.kinds import KINDS

    tables = (name for kind in KINDS.values() for name in kind.tables)
    try:
        result.save(out / _ANALYSIS)
        # Earlier findings in this folder would now pass for those of the new analysis.
        for name in (_EDGES, _SUMMARY, REPORT, *tables):
            (out / name).unlink(missing_ok=True)
    except OSError as error:
        failure = f"The results could not be written to {out}: {error.strerror or error}."
        try:
            # Only this user can open the folder.
            spare = Path(tempfile.mkdtemp(prefix="mixbn-"), _ANALYSIS)
            result.save(spare)
        except OSError:
            return f"{failure} To repeat the run, use --seed {result.settings.seed}."
        return f"{failure} The analysis, which holds the data, is kept in {spare}."
    return ""


def _write_findings(
    result: "mixbn.AnyResult", arguments: argparse.Namespace, seconds: float
) -> None:
    from tqdm import tqdm

    from mixbn_dashboard import kinds
    from mixbn_dashboard.content import exports

    makers: dict[str, Callable[[], bytes]] = {_EDGES: lambda: result.edges_csv().encode()}
    makers[_SUMMARY] = lambda: result.summary_json(seconds).encode()
    for name, table in kinds.of(result).tables.items():
        if table.suits(result) and kinds.has_findings(result):
            makers[name] = partial(table.make, result)
    if not arguments.no_report:
        from mixbn_dashboard.report import report_html

        report = partial(report_html, result, identifiers=arguments.identifiers)
        makers[exports.REPORT] = lambda: report().encode()
    with tqdm(bar_format="{desc}", leave=False, disable=None) as line:
        for name, make in makers.items():
            line.set_description_str(f"Writing {name}")
            mixbn.write_atomically(arguments.out / name, make())


@contextlib.contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """An impatient second press must not cost the draws."""
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
            stack.callback(signal.signal, signal.SIGINT, usual)
        yield
