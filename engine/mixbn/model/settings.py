"""Every setting of an analysis, with its default, bounds and help."""

from typing import NamedTuple

import param

from mixbn.data.options import Preparation


class Mode(NamedTuple):
    same_time: bool
    lagged: bool
    summary: str


MODES = {
    "static": Mode(True, False, "What goes together at the same moment."),
    "dynamic": Mode(False, True, "What predicts what at the next prompt."),
    "mixed": Mode(True, True, "Both: links at the same moment, and to the next prompt."),
}
DEFAULT_TOLERANCE = 0.05
_ABOVE_ZERO = (False, True)


class Settings(Preparation):
    """How the data are prepared, which network is fitted, and how it is sampled."""

    mode: param.Selector[str] = param.Selector(
        default="mixed",
        objects=list(MODES),
        label="Network",
        doc="Static has same-time links, dynamic has lag-1 links, and mixed has both.",
    )
    self_loops = param.Boolean(
        default=True,
        label="Self-loops",
        doc="Let each item predict itself at the next prompt.",
    )
    score: param.Selector[str] = param.Selector(
        default="bge",
        objects=["bge"],
        label="Score",
        doc="How a network is scored against the data.",
    )
    prior: param.Selector[str] = param.Selector(
        default="sparse",
        objects=["sparse", "uniform"],
        label="Graph prior",
        doc="Sparse expects a few links an item. Uniform finds every network equally likely, "
        "and so more false links.",
    )
    same_time_links = param.Number(
        default=2.0,
        bounds=(0, 100),
        inclusive_bounds=_ABOVE_ZERO,
        label="Expected same-time links",
        doc="Under the sparse prior, the same-time links that an item is expected to have.",
    )
    lagged_links = param.Number(
        default=1.0,
        bounds=(0, 100),
        inclusive_bounds=_ABOVE_ZERO,
        label="Expected lagged links",
        doc="Under the sparse prior, how many other items are expected to predict an item.",
    )
    self_loop_chance = param.Number(
        default=0.5,
        bounds=(0, 1),
        inclusive_bounds=(False, False),
        label="Chance of a self-loop",
        doc="Under the sparse prior, the probability that an item predicts itself.",
    )
    fan_in = param.Integer(
        default=None,
        bounds=(1, None),
        label="Fan-in",
        doc="The most parents an item may have, same-time and lagged together. Empty: no limit.",
    )
    knowledge = param.List(
        default=[],
        label="Prior knowledge",
        doc="Edges that are required, forbidden, or more or less likely.",
    )
    bge_scale = param.Number(
        default=0.5,
        bounds=(1e-3, 1e6),
        label="BGe scale t",
        doc="The Wishart prior's scale matrix is t times the identity.",
    )
    bge_mean_weight = param.Number(
        default=1.0,
        bounds=(1e-6, 1e6),
        label="BGe mean weight ν",
        doc="How many observations the prior mean of zero is worth.",
    )
    bge_freedom = param.Number(
        default=2.0,
        bounds=(0, 1e6),
        label="BGe freedom a",
        doc="The Wishart prior's degrees of freedom beyond the number of variables.",
    )
    sampler: param.Selector[str] = param.Selector(
        default="auto",
        objects=["auto", "structure", "order", "exact"],
        label="Sampler",
        doc="Auto is fast and unbiased. Structure is the classic single-edge MCMC. Order mixes "
        "well but is biased. Exact solves small problems outright.",
    )
    candidates = param.Integer(
        default=None,
        bounds=(1, None),
        label="Candidate parents",
        doc="Order MCMC considers only this many best parents for each item. Empty: all.",
    )
    chains = param.Integer(
        default=4,
        bounds=(2, 64),
        label="Chains",
        doc="Independent searches. Their agreement is the evidence of convergence.",
    )
    tolerance = param.Number(
        default=DEFAULT_TOLERANCE,
        bounds=(0, 0.5),
        label="Tolerance",
        doc="Stop when every edge score is this close to its true value. 0 never stops early.",
    )
    max_seconds = param.Number(
        default=None,
        bounds=(0, None),
        inclusive_bounds=_ABOVE_ZERO,
        label="Time limit (s)",
        doc="Stop after this many seconds of sampling. Empty: no limit.",
    )
    iterations = param.Integer(
        default=None,
        bounds=(1, None),
        label="Iterations",
        doc="Stop after this many steps of each chain, warm-up included. Empty: no limit.",
    )
    burn_in = param.Integer(
        default=None,
        bounds=(0, None),
        label="Warm-up (burn-in)",
        doc="Steps to discard at the start of each chain. Empty: the sampler chooses.",
    )
    thinning = param.Integer(
        default=None,
        bounds=(1, 100_000),
        label="Thinning",
        doc="Steps from one counted draw to the next. Empty: the sampler chooses.",
    )
    start: param.Selector[str] = param.Selector(
        default="random",
        objects=["random", "empty"],
        label="Starting graph",
        doc="Random starts lie far apart, which makes agreement between chains mean more.",
    )
    threads = param.Integer(
        default=None,
        bounds=(1, None),
        label="Threads",
        doc="Chains to run at once, at most one a core. It never changes the draws.",
    )
    seed = param.Integer(
        default=None,
        bounds=(0, 2**53),
        label="Seed",
        doc="The same seed gives the same draws. Empty: a fresh one, which is recorded.",
    )


PRESETS: dict[str, dict[str, object]] = {
    # The structure MCMC of Korre's thesis, section 5.1.
    "thesis": {
        "sampler": "structure",
        "prior": "uniform",
        "fan_in": 3,
        "start": "empty",
        "iterations": 500_000,
        "burn_in": 100_000,
        "thinning": 1000,
        "tolerance": 0.0,
        "trend": "none",
    },
}
