"""The level around which answers move: fitted to some rows by least squares, taken out of any."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from mixbn.arrays import Bools, Floats
from mixbn.diary.timeline import Timeline
from mixbn.preprocess.baseline.centring import Centring
from mixbn.preprocess.baseline.terms import Kind, Scope, Spans, Term

_RIDGE = 1e-11
"""Terms overlap, as a mean does with the beeps' means. This picks one of the equal fits."""
_MOST_STEPS, _PRECISION = 100, 1e-5


class LeastSquares:
    """Regression on one sparse design, for many columns at once."""

    def __init__(self, design: sparse.csr_array) -> None:
        self.design, gram = design, (design.T @ design).tocsc()
        sizes = gram.diagonal()
        self.columns = int(np.count_nonzero(sizes))
        gram += sparse.diags_array(np.where(sizes > 0, _RIDGE * sizes, 1.0), format="csc")
        self.solve = splu(gram, "MMD_AT_PLUS_A", diag_pivot_thresh=0).solve

    def coefficients(self, values: Floats) -> Floats:
        """Each column is fitted to the rows where it is not NaN."""
        if (missing := np.isnan(values)).any():
            return self._with_gaps(np.where(missing, 0, values), ~missing)
        return np.asarray(self.solve(self.design.T @ values))

    def residuals(self, values: Floats) -> Floats:
        fitted: Floats = self.design @ self.coefficients(values)
        return np.subtract(values, fitted, out=fitted)

    def _with_gaps(self, values: Floats, answered: Bools) -> Floats:
        """Conjugate gradients, preconditioned by the fit without gaps."""
        gradient = self.design.T @ values
        found, direction = np.zeros_like(gradient), self.solve(gradient)
        size = np.sum(gradient * direction, axis=0)
        for _ in range(_MOST_STEPS):
            if not (moving := size > _PRECISION**2 * len(values)).any():
                break
            pull = self.design.T @ (self.design @ direction * answered)
            step = moving * size / np.sum(direction * pull, axis=0).clip(1e-300)
            found += step * direction
            gradient -= step * pull
            ahead = self.solve(gradient)
            before, size = size, np.sum(gradient * ahead, axis=0)
            direction = ahead + moving * size / before.clip(1e-300) * direction
        return np.asarray(found)


def design_of(terms: tuple[Term, ...], timeline: Timeline, spans: Spans) -> sparse.csr_array:
    parts = [term.design(timeline, spans) for term in terms]
    return parts[0] if len(parts) == 1 else sparse.hstack(parts, format="csr")


@dataclass(frozen=True, eq=False)
class Baseline:
    """Covariates lose it too, so that their links rest on what no baseline explains."""

    terms: tuple[Term, ...]
    spans: Spans
    coefficients: tuple[Floats, ...]
    """For each term, [column of its design, item or covariate]."""

    @classmethod
    def fit(cls, terms: tuple[Term, ...], timeline: Timeline) -> Self:
        """To the rows that have any weight."""
        spans, kept = Spans(timeline), timeline.weight > 0
        if not terms:
            return cls((), spans, ())
        parts = [term.design(timeline, spans) for term in terms]
        design, values = sparse.hstack(parts, format="csr"), timeline.values
        if not kept.all():
            design, values = design[kept], values[kept]
        found = LeastSquares(design).coefficients(values)
        ends = np.cumsum([part.shape[1] for part in parts])
        return cls(terms, spans, tuple(np.split(found, ends[:-1])))

    def part(self, term: Term, timeline: Timeline) -> Floats:
        """What one of the terms adds to each answer."""
        design = term.design(timeline, self.spans)
        return np.asarray(design @ self.coefficients[self.terms.index(term)])

    def levels(self, timeline: Timeline) -> Floats:
        if not self.terms:
            return np.zeros_like(timeline.values)
        design = design_of(self.terms, timeline, self.spans)
        return np.asarray(design @ np.vstack(self.coefficients))

    def residuals(self, timeline: Timeline) -> Floats:
        levels = self.levels(timeline)
        return np.subtract(timeline.values, levels, out=levels)

    def centring(self, timeline: Timeline) -> Centring | None:
        """The terms that each series has to itself, if it has a mean of its own."""
        own = [term for term in self.terms if term.scope == "series"]
        if not own:
            return None
        shapes = [term.columns(timeline, self.spans) for term in own]
        return Centring(timeline, sparse.hstack(shapes).toarray())

    def shared_with(self, timeline: Timeline, scopes: tuple[Scope, ...]) -> Self:
        """The terms of these scopes, for other series."""
        kept = [at for at, term in enumerate(self.terms) if term.scope in scopes]
        terms = tuple(self.terms[at] for at in kept)
        found = tuple(self.coefficients[at] for at in kept)
        return type(self)(terms, Spans(timeline), found)

    @property
    def kinds(self) -> set[Kind]:
        return {term.kind for term in self.terms}

    @property
    def lines(self) -> Literal["personal", "shared", "none"]:
        """Whether each series lost a straight line of its own, or several lost the same one."""
        scopes = {term.scope for term in self.terms if term.kind is Kind.LINE}
        return "personal" if "series" in scopes else "shared" if scopes else "none"
