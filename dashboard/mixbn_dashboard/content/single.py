"""What the table of kinds needs for a result with one network."""

from collections.abc import Iterator
from functools import partial

import mixbn
from mixbn_dashboard.content import checks, convergence, drawings, links, measures, networks
from mixbn_dashboard.content.exports import Figure
from mixbn_dashboard.content.networks import WholeResult
from mixbn_dashboard.privacy import Names

TOPICS = checks, drawings, links, measures, networks


def counts(result: WholeResult) -> dict[str, int]:
    covariates = len(result.observations.covariates)
    items = len(result.items) - covariates
    return {"group": len(result.groups), "item": items, "covariate": covariates}


def figures(result: mixbn.Result, names: Names) -> Iterator[Figure]:
    yield from drawings.listed(drawings.views(result), partial(drawings.figure, result))
    yield from links.listed(result, links.heatmap)
    yield Figure("strengths", partial(measures.strengths, result))
    yield from convergence.figures(result)
