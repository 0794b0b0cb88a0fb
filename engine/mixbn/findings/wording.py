"""The words for a link that several findings share."""

from collections.abc import Mapping
from typing import Any

from mixbn.results.single import Result

MODERATE, STRONG = 0.2, 0.4
"""The standardised weights at which each word begins to apply."""


def claim(result: Result, link: Mapping[Any, Any], weight: float) -> str:
    """What a link with a weight of this sign says."""
    source, target = (result.presentation.label(link[end]) for end in ("from", "to"))
    way, habit = ("higher", "linger") if weight > 0 else ("lower", "swing back")
    return {
        "same time": f"Higher {source} goes with {way} {target} at the same moment",
        "lagged": f"Higher {source} predicts {way} {target} at the next prompt",
        "self-loop": f"{source} tends to {habit}: a high answer predicts a {way} one at the next "
        "prompt",
        "between people": f"People with higher {source} on average tend to have {way} {target} on "
        "average",
    }[link["kind"]]
