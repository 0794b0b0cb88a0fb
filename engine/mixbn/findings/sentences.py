"""The strongest findings in plain words."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from mixbn.data.checks import inseparable_covariates
from mixbn.findings.draws import require_count
from mixbn.findings.links import KEY, links
from mixbn.run.result import Result

MODERATE, STRONG = 0.2, 0.4
"""The standardised weights at which each word begins to apply."""


def sentences(result: Result, most: int = 5) -> list[str]:
    """Up to `most` present links as plain text, the heaviest first and self-loops last.

    Same-time links tend to be heavier, so the two kinds take turns in getting a place.
    A sentence before them says so if the chains have not converged, if the data show little, or if
    a covariate's effect cannot be separated from the baseline.
    """
    require_count("most", most, 0, 1_000_000)
    table = links(result)
    problem = result.problem
    required = set(problem.pairs[problem.target.required[problem.cells]].itertuples(index=False))
    table["assumed"] = np.array([edge in required for edge in table[KEY].itertuples(False)], bool)
    present = table[table["evidence"] == "present"]
    ranked = present.assign(own=present["kind"] == "self-loop", size=-present["weight"].abs())
    ranked["turn"] = ranked.groupby("kind")["size"].rank(method="first")
    chosen = ranked.sort_values(["own", "turn", "size"]).head(most)
    strongest = chosen.sort_values(["own", "size"]).to_dict("records")
    return [*_cautions(result, table), *(_sentence(result, link) for link in strongest)]


def _cautions(result: Result, table: pd.DataFrame) -> Iterator[str]:
    if not result.converged:
        yield "The computation has not settled (converged), so these findings may still change."
    outside = table["from"].isin(result.observations.covariates)
    between = table[(table["kind"] != "self-loop") & ~table["assumed"] & ~outside]
    found = between.loc[between["evidence"] == "present", "probability"]
    if not result.draws:
        yield "No link can be judged yet, as the computation has only just begun (warm-up)."
    elif between.empty:
        yield "The settings leave no link between two items for the data to decide."
    elif found.empty and (between["evidence"] == "undecided").any():
        yield (
            "The data show little: they make no link between two items clear. That does not mean "
            "that there is none."
        )
    elif found.empty:
        yield "The data speak against links between the items."
    yield from inseparable_covariates(
        tuple(map(result.presentation.label, result.observations.inseparable))
    )


def _sentence(result: Result, link: dict[Any, Any]) -> str:
    source, target = (result.presentation.label(link[end]) for end in ("from", "to"))
    weight = link["weight"]
    way = "higher" if weight > 0 else "lower"
    if link["kind"] == "same time":
        claim = f"Higher {source} goes with {way} {target} at the same moment"
    elif link["kind"] == "lagged":
        claim = f"Higher {source} predicts {way} {target} at the next prompt"
    else:
        habit = "linger" if weight > 0 else "swing back"
        claim = f"{source} tends to {habit}: a high answer predicts a {way} one at the next prompt"
    if link["assumed"]:
        return f"A link from {source} to {target} was assumed beforehand (strength {weight:.2f})."
    if not link["weight_low"] * link["weight_high"] > 0:
        when = "from one prompt to the next" if link["lag"] else "at the same moment"
        unclear = "it is unclear whether they rise together or move apart"
        return f"{source} and {target} are linked {when}, but {unclear}."
    size = "strong" if abs(weight) >= STRONG else "moderate" if abs(weight) >= MODERATE else "weak"
    chance = "over 99%" if link["probability"] > 0.99 else f"{link['probability']:.0%}"
    return f"{claim} (a {size} link, {chance} probable)."
