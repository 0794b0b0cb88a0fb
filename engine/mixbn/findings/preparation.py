"""What `prepare` chose to do to the answers, which it records only in its notes."""

from typing import Literal

from mixbn.data.observations import Observations
from mixbn.data.options import Preparation

Lines = Literal["personal", "shared", "none"]


def was_centred(seen: Observations) -> bool:
    return any(note.endswith("centred on its own mean.") for note in seen.notes)


def lines_removed(seen: Observations, preparation: Preparation) -> Lines:
    """Whether each series lost a straight line of its own, or all lost the same one."""
    found = [note for note in seen.notes if note.startswith("Drift found in")]
    if not found:
        return "personal" if preparation.trend == "linear" else "none"
    one_line = found[0].endswith("a straight line was removed from every item.")
    return "shared" if one_line and was_centred(seen) else "personal"
