"""Take personal means, drift and the time of day out of the answers."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mixbn.data import adjustments
from mixbn.data.cells import Floats
from mixbn.data.centring import Centring
from mixbn.data.drift import find_drift
from mixbn.data.timeline import Timeline
from mixbn.data.wording import listing

Lines = Literal["personal", "shared", "none"]


@dataclass(frozen=True, eq=False)
class Nuisance:
    """What is taken out. Once fitted to one group, it can be taken out of other people's rows."""

    apart: bool
    """Whether each series has a mean of its own."""
    lines: Lines = "none"
    beeps: Floats | None = None
    """The times of day that there are, if their effect is removed."""
    weights: Floats | None = None
    """Of the terms that all series share."""

    def centring(self, timeline: Timeline) -> Centring | None:
        return Centring(timeline, slopes=self.lines == "personal") if self.apart else None

    def fitted(self, timeline: Timeline) -> "Nuisance":
        nuisance = self
        if self.lines == "shared" and self.apart and not timeline.has_several_series:
            nuisance = replace(self, lines="personal")
        if nuisance.apart and nuisance.beeps is None and nuisance.lines != "shared":
            return nuisance
        values, terms = nuisance._own_residuals(timeline)
        inverse = np.linalg.pinv(terms.T @ terms, rcond=1e-10)
        return replace(nuisance, weights=inverse @ (terms.T @ values))

    def residuals(self, timeline: Timeline) -> Floats:
        values, terms = self._own_residuals(timeline)
        if self.weights is None:
            return values
        fitted: Floats = terms @ self.weights
        return np.subtract(values, fitted, out=fitted)

    def _own_residuals(self, timeline: Timeline) -> tuple[Floats, Floats]:
        """The answers and the shared terms, without each series' own mean or line."""
        centring = self.centring(timeline)
        shared = [np.ones((len(timeline.step), 0 if centring else 1))]
        if self.beeps is not None:
            shared.append(adjustments.time_of_day_terms(timeline, self.beeps))
        if self.lines == "shared":
            shared.append(Centring(timeline, slopes=False).time[:, None])
        terms = np.hstack(shared)
        if not centring:
            return timeline.values, terms
        return centring.residuals(timeline.values), centring.residuals(terms)


def lines_for_drift(
    timeline: Timeline, items: tuple[str, ...], nuisance: Nuisance, notes: list[str]
) -> Lines:
    """Which lines the evidence calls for. Covariates, which follow the items, are not tested."""
    timeline = replace(timeline, values=timeline.values[:, : len(items)])
    values = timeline.values  # The test itself allows for each series' own mean.
    if nuisance.beeps is not None:
        values = replace(nuisance, apart=True).fitted(timeline).residuals(timeline)
    drift = find_drift(timeline, values)
    if not (drifting := np.array(items)[drift.shared | drift.personal].tolist()):
        return "none"
    line = "each person's own line" if drift.personal.any() else "a straight line"
    notes.append(f"Drift found in {listing(drifting)}: {line} was removed from every item.")
    return "personal" if drift.personal.any() or not timeline.has_several_series else "shared"
