"""How far a coupled group's findings may rest on the other groups.

Tight coupling gives every group the links that most have, whatever its own answers say.
"""

from dataclasses import replace

import numpy as np
from scipy import special

from mixbn.findings.networks.estimate import USUAL_WEIGHT, Estimate, thinned
from mixbn.model.evidence import normal_log_bayes_factor

MOST_BORROWED = 0.8
"""The other groups make a link at most so probable, before the group's own answers are seen."""


def on_own_evidence(estimate: Estimate) -> Estimate:
    squares = np.sum(estimate.draws**2, axis=0) / estimate.holders
    errors = np.sqrt((squares - estimate.weight**2).clip(1e-12))
    own = normal_log_bayes_factor(estimate.weight, errors, USUAL_WEIGHT)
    most = special.expit(own + special.logit(MOST_BORROWED))
    borrowed = (most < estimate.probability) & ~estimate.required
    kept = np.divide(most, estimate.probability, out=np.ones_like(most), where=borrowed)
    return replace(
        estimate,
        draws=thinned(estimate.draws, kept),
        probability=estimate.probability * kept,
        prior=np.where(borrowed, MOST_BORROWED, estimate.prior),
    )
