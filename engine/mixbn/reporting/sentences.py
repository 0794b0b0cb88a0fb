"""The strongest findings in plain words."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from mixbn.errors import InputError
from mixbn.findings.inputs import require_count
from mixbn.findings.links import FITTED_GRAPH, MODERATE, STRONG, claim, links
from mixbn.findings.networks.names import of_network
from mixbn.graph.edge_index import cells_of
from mixbn.preprocess.checks import inseparable_covariates
from mixbn.results.single import Result

_UNSETTLED = "The computation has not settled (converged), so these findings may still change."


def sentences(result: Result, most: int = 5, network: str | None = None) -> list[str]:
    """Up to `most` present links as plain text, the heaviest first and self-loops last.

    `network` chooses one of the three, as in `links`. Same-time links tend to be heavier, so the
    two kinds take turns in getting a place. A sentence before them says so if the chains have not
    converged, if the data show little, or if a covariate's effect cannot be separated from the
    baseline.
    """
    require_count("most", most, 0, 1_000_000)
    if network == "fitted":
        raise InputError(f"{FITTED_GRAPH} So it is not put into words.")
    table = links(result, network)
    if network and table.empty:
        return []
    table["assumed"] = of_network(result, network).required[cells_of(result.items, table)]
    present = table[table["evidence"] == "present"]
    ranked = present.assign(own=present["kind"] == "self-loop", size=-present["weight"].abs())
    ranked["turn"] = ranked.groupby("kind")["size"].rank(method="first")
    chosen = ranked.sort_values(["own", "turn", "size"]).head(most)
    strongest = chosen.sort_values(["own", "size"]).to_dict("records")
    cautions = _of_means(table) if network == "between" else _cautions(result, table, network)
    return [*cautions, *(_sentence(result, link) for link in strongest)]


def _of_means(table: pd.DataFrame) -> Iterator[str]:
    if not table["trusted"].all():
        yield _UNSETTLED
    if not table["evidence"].eq("present").any():
        yield "No link between people's averages is clear. That does not mean that there is none."


def _cautions(result: Result, table: pd.DataFrame, network: str | None) -> Iterator[str]:
    if not (result.converged and table["trusted"].all()):
        yield _UNSETTLED
    link = f"{network} link" if network else "link"
    outside = table["from"].isin(result.observations.covariates)
    between = table[(table["kind"] != "self-loop") & ~table["assumed"] & ~outside]
    found = between.loc[between["evidence"] == "present", "probability"]
    if not result.draws:
        yield "No link can be judged yet, as the computation has only just begun (warm-up)."
    elif between.empty:
        yield f"The settings leave no {link} between two items for the data to decide."
    elif found.empty and (between["evidence"] == "undecided").any():
        yield (
            f"The data show little: they make no {link} between two items clear. That does not "
            "mean that there is none."
        )
    elif found.empty:
        yield f"The data speak against {link}s between the items."
    yield from inseparable_covariates(
        tuple(map(result.presentation.label, result.observations.inseparable))
    )


def _sentence(result: Result, link: dict[Any, Any]) -> str:
    weight = link["weight"]
    if link["assumed"]:
        source, target = (result.presentation.label(link[end]) for end in ("from", "to"))
        return f"A link from {source} to {target} was assumed beforehand (strength {weight:.2f})."
    size = "strong" if abs(weight) >= STRONG else "moderate" if abs(weight) >= MODERATE else "weak"
    chance = "over 99%" if link["probability"] > 0.99 else f"{link['probability']:.0%}"
    return f"{claim(result, link, weight)} (a {size} link, {chance} probable)."
