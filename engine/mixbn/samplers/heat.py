"""Heated posteriors. At heat 1 is the posterior itself; towards 0 it flattens."""

from mixbn.compiling import inlined_kernel

PRIOR_SHARE = 0.7
"""How much of the heating the prior gets. The way from one mode to another is through graphs with
spare edges, so those must become cheaper; but a fully heated prior would fill large graphs."""


@inlined_kernel
def heated(heat: float, score: float, log_prior: float) -> float:
    return heat * score + (1 - PRIOR_SHARE * (1 - heat)) * log_prior
