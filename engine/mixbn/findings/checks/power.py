"""The chance that a link is found, from simulated studies of one family each.

Two standardised items persist from prompt to prompt, and x feeds y at the same time or at the next
prompt. A study's scatter matrix is drawn directly, so the cost does not grow with the data.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from mixbn.arrays import Bools, Floats
from mixbn.findings.inputs import item_count, mode_of
from mixbn.graph.edge_index import between_items
from mixbn.model.bge import BgePrior
from mixbn.model.building import bge_prior
from mixbn.model.evidence import LEAST_PRESENT, prior_links
from mixbn.preprocess.steps.robust import EFFICIENCY
from mixbn.results.single import Result

WEIGHTS = np.r_[np.arange(1, 20) / 200, np.arange(10, 30) / 100, np.arange(15, 48) / 50]
_STUDIES = 600
_LEAST_NOISE = 0.05
_MOST_PERSISTENT = 0.8


class StudyDesign(NamedTuple):
    size: float
    """Observations, after gaps, baselines and the design effect."""
    persistence: float
    """Each item's self-loop, or 0 in a network without any."""
    link_prior: float
    """The link's prior probability."""
    prior: BgePrior


def designs_of(result: Result) -> dict[str, StudyDesign]:
    """For each kind of link."""
    settings, nodes = result.problem.settings, len(result.items)
    mode, persistence, items = mode_of(result), 0.0, item_count(result)
    if mode.lagged and settings.self_loops:
        scatter = result.observations.scatter
        own = scatter.diagonal(nodes) / scatter.diagonal()[nodes:].clip(1e-9)
        persistence = float(np.clip(np.median(own[:items]), 0, _MOST_PERSISTENT))
    prior = bge_prior(settings, result.observations.unexplained)
    chances, designs, rows = prior_links(result.problem.prior), {}, result.observations.rows
    efficiency = EFFICIENCY if rows.preparation.robust else 1.0
    for lag, kind in enumerate(("same time", "lagged")):
        if mode[lag]:
            open_links = chances[between_items((chances > 0) & (chances < 1), items, lag)]
            chance = float(np.median(open_links)) if len(open_links) else 0.5
            size = max(1.0, rows.sizes[lag].usual * rows.share_left() * efficiency)
            designs[kind] = StudyDesign(size, persistence, chance, prior)
    return designs


def power(design: StudyDesign) -> Floats:
    """For each of WEIGHTS, the share of studies that call the link present. NaN if impossible."""
    own = design.persistence
    overlap = own * WEIGHTS / (1 - own**2)
    noise = 1 - own**2 - WEIGHTS**2 - 2 * own * WEIGHTS * overlap
    possible = noise >= _LEAST_NOISE
    # Rows: y's own past, x and y, each as a sum of three independent parts.
    root = np.zeros((np.count_nonzero(possible), 3, 3))
    weight, overlap = WEIGHTS[possible], overlap[possible]
    root[..., 0, 0], root[..., 1, 0], root[..., 1, 1] = 1, overlap, np.sqrt(1 - overlap**2)
    root[..., 2, :] = own * root[..., 0, :] + weight[..., None] * root[..., 1, :]
    root[..., 2, 2] = np.sqrt(noise[possible])
    standard = _wishart_draws(design.size)
    scatter = np.einsum("wia,wjb,sab->ijws", root, root, standard, optimize=True)
    shares = np.full(len(WEIGHTS), np.nan)
    shares[possible] = _is_present(scatter, design).mean(axis=1)
    return shares


def _wishart_draws(count: float) -> Floats:
    """Scatters of three independent items, by Bartlett's factors. Every size shares its luck."""
    rng = np.random.default_rng(0)
    factors = np.tril(rng.standard_normal((_STUDIES, 3, 3)), -1)
    dof = np.maximum(count - 1 - np.arange(3), 0.1)
    factors[:, range(3), range(3)] = np.sqrt(rng.chisquare(dof, (_STUDIES, 3)))
    return np.asarray(factors @ factors.swapaxes(1, 2))


def _is_present(scatter: Floats, design: StudyDesign) -> Bools:
    """From [3, 3, ...]: whether the BGe score of y gains enough by having x as a parent."""
    prior, count, others = design.prior, design.size, int(design.persistence != 0)

    def gram(one: int, other: int) -> Floats:
        """Given y's own past, if that counts."""
        entry = scatter[one, other] + prior.scale * (one == other)
        if others:
            entry -= scatter[0, one] * scatter[0, other] / (scatter[0, 0] + prior.scale)
        return np.asarray(entry / (prior.dof + count))

    source, before = gram(1, 1), gram(2, 2)
    after = before - gram(1, 2) ** 2 / source
    dof = prior.dof + count + others + 1
    fit = dof * np.log(before) - (dof + 1) * np.log(after) - np.log(source)
    gain = prior.size_score(others + 1, count) - prior.size_score(others, count) + fit / 2
    return np.asarray(gain + special.logit(design.link_prior) >= special.logit(LEAST_PRESENT))
