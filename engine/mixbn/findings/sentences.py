"""The strongest findings in plain words."""

from typing import Any

from mixbn.findings.draws import require_count
from mixbn.findings.links import links
from mixbn.run.result import Result

MODERATE, STRONG = 0.2, 0.4
"""The standardised weights at which each word begins to apply."""


def sentences(result: Result, most: int = 5) -> list[str]:
    """Up to `most` present links as plain text, the heaviest first and self-loops last.

    A sentence before them says so if the chains have not converged, or if the data show little.
    """
    require_count("most", most, 0, 1_000_000)
    table = links(result)
    present = table[table["evidence"] == "present"]
    ranked = present.assign(own=present["kind"] == "self-loop", size=-present["weight"].abs())
    strongest = ranked.sort_values(["own", "size"]).head(most).to_dict("records")
    warnings = []
    if not result.converged:
        warnings.append("The computation has not converged, so these findings may still change.")
    between = table[table["kind"] != "self-loop"]["evidence"]
    found, undecided = (between == "present").sum(), (between == "undecided").sum()
    if not result.draws:
        warnings.append("No link can be judged before the warm-up is over.")
    elif not found and undecided:
        warnings.append(
            "The data show little: no link between two items is clearly present. That does not "
            "mean that there is none."
        )
    elif not found:
        warnings.append("The data speak against every link between two items.")
    elif found == 1 and undecided > len(between) / 2:
        warnings.append("The data show little: most links are undecided, and one may be chance.")
    return warnings + [_sentence(result, link) for link in strongest]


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
    if (link["from"], link["to"], link["lag"]) in _required(result):
        return f"{claim} (assumed beforehand, not found in the data)."
    if not link["weight_low"] * link["weight_high"] > 0:
        when = "from one prompt to the next" if link["lag"] else "at the same moment"
        return f"{source} and {target} are linked {when}, but it is unclear in which sense."
    size = "strong" if abs(weight) >= STRONG else "moderate" if abs(weight) >= MODERATE else "weak"
    chance = "over 99%" if link["probability"] > 0.99 else f"{link['probability']:.0%}"
    return f"{claim} (a {size} link, {chance} probable)."


def _required(result: Result) -> set[tuple[str, str, int]]:
    problem = result.problem
    return set(problem.pairs[problem.target.required[problem.cells]].itertuples(index=False))
