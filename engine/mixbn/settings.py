"""Every setting of an analysis, with its default, bounds and help."""

from typing import Any, NamedTuple, Self

import param

from mixbn.errors import InputError
from mixbn.preprocess.options import UNADJUSTED, Preparation
from mixbn.sampler_registry import CONTROLS, SAMPLERS


class Mode(NamedTuple):
    same_time: bool
    lagged: bool
    summary: str


MODES = {
    "static": Mode(True, False, "What goes together at the same moment."),
    "dynamic": Mode(False, True, "What predicts what at the next prompt."),
    "mixed": Mode(True, True, "Both: links at the same moment, and to the next prompt."),
}
_SAME_TIME = tuple(name for name, mode in MODES.items() if mode.same_time)
_LAGGED = tuple(name for name, mode in MODES.items() if mode.lagged)
SCORES = {"bge": tuple(MODES), "nig": ("dynamic",)}
"""The modes that each score can fit. NIG scores A → B and B → A unequally, so it would make up
directions for same-time links."""
APPLIES_WHEN: dict[str, dict[str, tuple[object, ...]]] = {
    "self_loops": {"mode": _LAGGED},
    "same_time_links": {"mode": _SAME_TIME, "prior": ("sparse",)},
    "lagged_links": {"mode": _LAGGED, "prior": ("sparse",)},
    "self_loop_chance": {"mode": _LAGGED, "prior": ("sparse",), "self_loops": (True,)},
    "poisson_shape": {"prior": ("poisson",)},
    "poisson_rate": {"prior": ("poisson",)},
    "pooling": {"score": ("bge",)},
    "bge_scale": {"score": ("bge",)},
    "bge_mean_weight": {"score": ("bge",)},
    "bge_freedom": {"score": ("bge",)},
    "nig_freedom": {"score": ("nig",)},
    "nig_scale": {"score": ("nig",)},
    "nig_signal_shape": {"score": ("nig",)},
    "nig_signal_scale": {"score": ("nig",)},
    **{
        control: {"sampler": tuple(name for name in SAMPLERS if control in SAMPLERS[name].controls)}
        for control in CONTROLS
    },
}
"""The values that other settings must have for one to matter. Those not listed always do."""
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
        objects=list(SCORES),
        label="Score",
        doc="How a network is scored against the data. NIG (normal-inverse-gamma) is for dynamic "
        "networks only.",
    )
    prior: param.Selector[str] = param.Selector(
        default="sparse",
        objects=["sparse", "uniform", "poisson"],
        label="Graph prior",
        doc="Sparse expects a few links an item. Uniform finds every network equally likely, "
        "and so more false links. Poisson lets the data say how many parents an item has.",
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
    poisson_shape = param.Number(
        default=1.0,
        bounds=(0.1, 100),
        label="Poisson shape",
        doc="The shape of the gamma prior on Λ, the expected number of parents.",
    )
    poisson_rate = param.Number(
        default=0.5,
        bounds=(0.01, 100),
        label="Poisson rate",
        doc="The rate of the gamma prior on Λ, whose mean is shape / rate.",
    )
    pooling: param.Selector[str] = param.Selector(
        default="coupled",
        objects=["coupled", "separate", "pooled"],
        label="Groups",
        doc="Coupled gives each group a network that borrows from the others. Separate fits each "
        "group alone. Pooled fits one network to all.",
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
        doc="A table of edges with the columns from, to, lag (0 if left out) and belief: "
        "required, likely, unlikely, forbidden, or a probability.",
    )
    bge_scale = param.Number(
        default=None,
        bounds=(1e-3, 1e6),
        label="BGe scale t",
        doc="The Wishart prior's scale matrix is t times the identity. Empty: 6, which suits "
        "diaries, or less where the items determine one another closely.",
    )
    bge_mean_weight = param.Number(
        default=1.0,
        bounds=(1e-6, 1e6),
        label="BGe mean weight ν",
        doc="How many observations the prior mean of zero is worth.",
    )
    bge_freedom = param.Number(
        default=6.0,
        bounds=(0, 1e6),
        label="BGe freedom a",
        doc="The Wishart prior's degrees of freedom beyond the number of variables.",
    )
    nig_freedom = param.Number(
        default=1.0,
        bounds=(1e-3, 1e3),
        label="NIG freedom ν",
        doc="The noise variance has an inverse-gamma prior with shape ν / 2.",
    )
    nig_scale = param.Number(
        default=0.1,
        bounds=(1e-3, 1e3),
        label="NIG scale gamma",
        doc="The noise variance has an inverse-gamma prior with scale gamma / 2.",
    )
    nig_signal_shape = param.Number(
        default=2.0,
        bounds=(0.5, 100),
        label="NIG signal shape",
        doc="The shape of the inverse-gamma prior on δ², the ratio of signal to noise.",
    )
    nig_signal_scale = param.Number(
        default=5.0,
        bounds=(0.01, 1e4),
        label="NIG signal scale",
        doc="The scale of the inverse-gamma prior on δ², the ratio of signal to noise.",
    )
    sampler: param.Selector[str] = param.Selector(
        default="auto",
        objects=list(SAMPLERS),
        label="Sampler",
        doc=" ".join(entry.help for entry in SAMPLERS.values()),
    )
    tempering: param.Selector[str] = param.Selector(
        default="auto",
        objects=["auto", "never", "always"],
        label="Tempering",
        doc="Heated copies of each chain carry it between far-apart networks. Auto adds them only "
        "when the chains need them.",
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
    scheduler: "param.String[Any]" = param.String(
        default=None,
        allow_None=True,
        label="Dask scheduler",
        doc="The address of a Dask cluster for independent jobs, such as tcp://127.0.0.1:8786. "
        "The data are sent there. It never changes the results. Empty: this computer.",
    )
    seed = param.Integer(
        default=None,
        bounds=(0, 2**53),
        label="Seed",
        doc="The same seed gives the same draws. Empty: a fresh one, which is recorded.",
    )

    def __init__(self, **values: Any) -> None:
        """`knowledge` may also be a DataFrame or a file, and is kept as a list of its rows."""
        if "knowledge" in values:
            # Imported late, as it brings pandas and numba.
            from mixbn.knowledge import plain_rows

            values["knowledge"] = plain_rows(values["knowledge"])
        super().__init__(**values)

    def check_combination(self) -> None:
        """Not done on construction, as a form passes through wrong combinations while edited."""
        if self.mode not in SCORES[self.score]:
            raise InputError(
                f"The {self.score} score fits only a {' or '.join(SCORES[self.score])} network, "
                f"not a {self.mode} one. Change the mode, or use the bge score.",
                option="score",
            )

    @property
    def verdict_tolerance(self) -> float:
        """What the verdict is held to, also in a run that is told never to stop early."""
        return float(self.tolerance or DEFAULT_TOLERANCE)

    def portable(self) -> Self:
        """A copy to save or to open: a file must never send its next user's data anywhere."""
        return self.replace(scheduler=None)

    def applies(self, name: str) -> bool:
        """Whether this setting has any effect, given the others."""
        conditions = APPLIES_WHEN.get(name, {})
        return all(getattr(self, other) in values for other, values in conditions.items())

    def ignored(self) -> list[str]:
        """The settings that were changed from their defaults, but do not apply."""
        return [name for name in self.changed(APPLIES_WHEN) if not self.applies(name)]

    def in_effect(self) -> Self:
        """A copy with the ignored settings back at their defaults."""
        return self.replace(**{name: self.param[name].default for name in self.ignored()})


_TEXTBOOK = {**UNADJUSTED, "bge_scale": 0.5, "bge_mean_weight": 1.0, "bge_freedom": 2.0}
_THESIS = {**_TEXTBOOK, "prior": "uniform", "tolerance": 0.0}
PRESETS: dict[str, dict[str, object]] = {
    # The papers' model, with nothing adjusted.
    "textbook": _TEXTBOOK,
    # Korre's thesis, section 4.1.1. Its appendix sets the fan-in to the number of all parents.
    "thesis": {
        **_THESIS,
        "sampler": "structure",
        "fan_in": None,
        "candidates": None,
        "start": "empty",
        "iterations": 500_000,
        "burn_in": 100_000,
        "thinning": 1000,
    },
    # Section 4.1.2.
    "thesis-order": {
        **_THESIS,
        "sampler": "order",
        "fan_in": 3,
        "candidates": 10,
        "start": "random",
        "iterations": 5000,
        "burn_in": 2000,
        "thinning": 100,
    },
    # The appendix of Ingham et al. (2021). The score's and the prior's defaults are EDISON's.
    "ingham": {
        **UNADJUSTED,
        "mode": "dynamic",
        "score": "nig",
        "prior": "poisson",
        "fan_in": 3,
    },
}
