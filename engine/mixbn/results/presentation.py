"""How a result is shown. It is saved with the analysis, and changes no number."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from mixbn.errors import InputError
from mixbn.model.evidence import LEAST_PRESENT
from mixbn.wording import listing


@dataclass(frozen=True)
class Presentation:
    labels: Mapping[str, str] = field(default_factory=dict)
    """The name to show for each renamed item."""
    positions: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """Where each placed item is drawn. The automatic layout spans -1 to 1."""
    threshold: float = LEAST_PRESENT
    """Links less probable than this are not drawn."""

    def label(self, item: str) -> str:
        return self.labels.get(item, item)

    def changed(self, items: Sequence[str], changes: Mapping[str, Any]) -> Self:
        """A checked copy. A blank label gives an item its own name back."""
        if unknown := [name for name in changes if name not in vars(self)]:
            raise InputError(f"A presentation has {listing(vars(self))}, not {listing(unknown)}.")
        values = vars(self) | dict(changes)
        try:
            labels = {item: text.strip() for item, text in values["labels"].items() if text.strip()}
            positions = {item: (float(x), float(y)) for item, (x, y) in values["positions"].items()}
            threshold = float(values["threshold"])
        except (AttributeError, OverflowError, TypeError, ValueError) as error:
            message = "Labels map items to text, positions to (x, y), and threshold is a number."
            raise InputError(message) from error
        known = set(items)
        if strangers := [item for item in labels | positions if item not in known]:
            raise InputError(f"Not among the items: {listing(strangers)}.")
        if not all(math.isfinite(x + y) for x, y in positions.values()):
            raise InputError("Positions must be finite numbers.")
        if not 0 <= threshold <= 1:
            raise InputError(f"The threshold must lie between 0 and 1, not {threshold:g}.")
        shown = Counter(labels.get(item, item) for item in items)
        if shared := sorted(name for name, count in shown.items() if count > 1):
            raise InputError(f"Two items cannot share the name {listing(shared)}.")
        return type(self)(labels, positions, threshold)
