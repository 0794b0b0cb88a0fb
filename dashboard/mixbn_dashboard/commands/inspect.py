"""Show the guessed column roles and what becomes of every row."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import mixbn
from mixbn_dashboard.commands.shared import add_options, add_preset, read, settings_of

_MOST_NAMES = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="The data to read.")
    parser.add_argument("--json", action="store_true", help="Print JSON instead of text.")
    parser.add_argument(
        "--mode",
        choices=["mixed", "static", "dynamic"],
        default=argparse.SUPPRESS,
        help="A static network uses rows; the others use lag pairs. Default: mixed.",
    )
    add_preset(parser)
    add_options(parser, mixbn.Reading, "reading the data")
    add_options(parser, mixbn.Preparation, "preparing the data")


def run(arguments: argparse.Namespace) -> int:
    diary = read(arguments)
    settings = settings_of(arguments)
    observations = mixbn.clean(diary, settings, lagged=mixbn.MODES[settings.mode].lagged)
    from mixbn_dashboard.content.rows import group_sizes

    describe = _as_json if arguments.json else _as_text
    print(describe(diary, observations, group_sizes(observations)))
    return 0


def _as_json(diary: "mixbn.Diary", observations: "mixbn.Cleaned", sizes: Any) -> str:
    summary = {
        "rows_read": diary.rows_read,
        "observations": observations.count,
        "other_rows": observations.other_rows,
        "roles": diary.roles.to_dict(),
        "excluded": diary.excluded,
        "groups": sizes.to_dict("records"),
        "ledger": [asdict(step) for step in observations.ledger],
        "tallies": observations.tallies,
        "notes": [*diary.notes, *observations.notes],
    }
    return json.dumps(summary, indent=2)


def _as_text(diary: "mixbn.Diary", observations: "mixbn.Cleaned", sizes: Any) -> str:
    lines = [diary.name, "", "Columns", *_columns(diary), "", "Rows"]
    for step in observations.ledger:
        count = f"{-step.lost:+,}" if step.lost else f"{step.left:,}"
        lines.append(f"  {count:>10}  {step.label}")
    if tallies := observations.tallies:
        lines += ["", *(f"  {count:>10,}  {label}" for label, count in tallies.items())]
    if observations.groups:
        sizes = sizes.set_index("group")
        lines += ["", "Groups", "".join(f"{name.replace('_', ' '):>14}" for name in sizes.columns)]
        for group, *counts in sizes.itertuples():
            lines.append(f"{''.join(f'{count:>14,}' for count in counts)}  {group}")
    if diary.excluded or not diary.is_experiment:
        lines += ["", "Compliance", f"  {_compliance(diary)}"]
    if diary.excluded:
        lines.append(f"  Left out for answering too few: {_some(diary.excluded)}")
    if notes := [*diary.notes, *observations.notes]:
        lines += ["", "Notes", *(f"  - {note}" for note in notes)]
    return "\n".join(lines)


def _columns(diary: "mixbn.Diary") -> list[str]:
    roles = diary.roles
    shown = {role: name for role, name in roles.to_dict().items() if isinstance(name, str)}
    targets = {name: f" (for {_some(own)})" for name, own in roles.covariate_targets.items() if own}
    covariates = [name + targets.get(name, "") for name in roles.covariates]
    shown[f"{len(roles.items):,} items"] = _some(roles.items)
    shown |= {"covariates": _some(covariates), "regulators": _some(roles.regulators)}
    return [f"  {role:<14}{names}" for role, names in shown.items() if names]


def _some(names: Sequence[str]) -> str:
    if len(names) <= _MOST_NAMES:
        return ", ".join(names)
    return f"{', '.join(names[:10])} and {len(names) - 10:,} more"


def _compliance(diary: "mixbn.Diary") -> str:
    people = diary.compliance
    answered, due = people["answered"].sum(), people["due"].sum()
    overall = f"{answered:,} of {due:,} prompts answered ({answered / due:.0%})"
    if len(people) == 1:
        return overall
    lowest = f"{people['share'].min():.0%} ({people['share'].idxmin()})"
    return f"{overall} by {len(people):,} people; the lowest is {lowest}"
