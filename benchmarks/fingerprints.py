"""Hashes of the draws, tables and reports for fixed seeds, to show that a change alters none.

    python -m benchmarks.fingerprints FILE

It writes the file if there is none, and otherwise names what differs from it. Hashes hold for one
kind of processor and one set of library versions, so take them afresh before each change.
"""

import argparse
import dataclasses
import hashlib
import json
import re
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

import mixbn
from mixbn_dashboard.report import report_html

_DIARY = {"network": "random", "items": 5, "beeps": 5, "missed": 0.1, "seed": 1}
_SHORT = {"iterations": 3000, "burn_in": 500, "thinning": 5}
PATIENT, COHORT = _DIARY | {"days": 20}, _DIARY | {"days": 6, "people": 12, "groups": 2}
CASES = {
    **{mode: (PATIENT, {"mode": mode}) for mode in mixbn.MODES},
    "tempered": (PATIENT, {"tempering": "always"}),
    "structure": (PATIENT, {"sampler": "structure", **_SHORT}),
    "order": (PATIENT, {"sampler": "order", "fan_in": 3, **_SHORT}),
    "exact": (PATIENT, {"sampler": "exact", "fan_in": 3}),
    "textbook": (PATIENT, mixbn.PRESETS["textbook"]),
    **{pooling: (COHORT, {"pooling": pooling}) for pooling in ("coupled", "separate", "pooled")},
    "coupled structure": (COHORT, {"sampler": "structure", **_SHORT}),
    "coupled order": (COHORT, {"sampler": "order", "fan_in": 3, **_SHORT}),
    "by target, exact": (PATIENT, mixbn.PRESETS["ingham"]),
    "by target, sampled": (PATIENT | {"items": 40}, mixbn.PRESETS["ingham"] | {"fan_in": 8}),
}


def outputs(result):
    """As text, through the public API alone."""
    report = re.sub(r"\b[\d.,]+ s\b", "", report_html(result)).replace(str(date.today()), "")
    found = {"edges": result.edges, "methods": mixbn.methods(result), "report": report}
    if isinstance(result, mixbn.TargetResult):
        return found | {"regulators": result.regulators}
    found |= {"networks": mixbn.networks(result), "traces": mixbn.traces_netcdf(result).hex()}
    if isinstance(result, mixbn.GroupedResult):
        graphs = "".join(group.graphs.tobytes().hex() for group in result.groups.values())
        return found | {"graphs": graphs, "differences": mixbn.all_differences(result)}
    tables = mixbn.links, mixbn.strengths, mixbn.loops, mixbn.connectivity, mixbn.predictability
    found |= {table.__name__: table(result) for table in tables}
    response = mixbn.what_if(result, result.items[0]).table
    return found | {"graphs": result.graphs.tobytes().hex(), "what_if": response}


def checks(result):
    """The findings that refit or prepare the data again."""
    source, target = result.items[:2]
    return {
        "sensitivity": mixbn.sensitivity(result, seconds=600),
        "stability": mixbn.stability(result, resamples=10),
        "sufficiency": mixbn.sufficiency(result),
        "forecast": mixbn.forecast_check(result, seconds=600),
        "edge data": mixbn.edge_data(result, source, target, 1),
        "sentences": mixbn.sentences(result),
        "command": mixbn.command(result),
        "layout": mixbn.layout(result),
    }


def diary_of(study):
    return mixbn.read(mixbn.simulate(**study).table, group="group" if "groups" in study else None)


def everything():
    for case, (study, settings) in CASES.items():
        result = mixbn.fit(diary_of(study), seed=1, **settings)
        run = mixbn.Run(mixbn.load({"saved.mixbn": result.to_bytes()}))
        run.run_longer()
        yield case, outputs(result) | {"edges, run longer": run.wait().edges}
        if case in ("mixed", "pooled"):
            yield case, checks(result)
    yield "cohort", {"classification": mixbn.classify(diary_of(COHORT), modes=["mixed"], seed=1)}


def as_text(output):
    if isinstance(output, pd.DataFrame | pd.Series):
        return output.to_csv()
    if isinstance(output, mixbn.Options):
        return str(output.to_dict())
    if dataclasses.is_dataclass(output):
        return "".join(as_text(getattr(output, own.name)) for own in dataclasses.fields(output))
    return output.tobytes().hex() if isinstance(output, np.ndarray) else str(output)


def fingerprints():
    for case, found in everything():
        for name, output in found.items():
            yield f"{case}: {name}", hashlib.sha256(as_text(output).encode()).hexdigest()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    path, now = parser.parse_args().file, dict(fingerprints())
    if not path.exists():
        path.write_text(json.dumps(now, indent=1), encoding="utf-8")
    before = json.loads(path.read_text(encoding="utf-8"))
    changed = [name for name in before | now if before.get(name) != now.get(name)]
    print(*changed, f"{len(changed)} of {len(now)} differ.", sep="\n")
    raise SystemExit(bool(changed))
