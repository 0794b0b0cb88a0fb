"""What "auto" stands for: tempered chains, or exact draws where chains would stick."""

from mixbn.model.posterior import GraphPosterior
from mixbn.sampler_registry import SAMPLERS
from mixbn.samplers.auto import AutoSampler
from mixbn.samplers.base import AnySampler, State
from mixbn.samplers.exact import TableSampler
from mixbn.samplers.parent_sets import count_families
from mixbn.samplers.tempering.replicas import NetworkMoves
from mixbn.settings import Settings

_FIRST_CHECK_DRAWS = 2**12
"""Over all chains. Fewer would cost more in verdicts than they save in draws."""
_FAMILY_COST = 8
_CHEAP_COST = 1_000_000
"""In terms of the sum over layers: about the time of a Markov chain's warm-up."""
_INDEPENDENT = (
    "With so few items and parents, every network was drawn afresh from the exact posterior. "
    "Such draws need no warm-up and cannot get stuck."
)


def default_sampler(posterior: GraphPosterior, settings: Settings) -> AnySampler:
    """Whoever sets a control of the Markov chain gets a Markov chain."""
    prior, controls = posterior.prior, SAMPLERS["auto"].controls
    if not settings.changed(controls) and prior.allowed.sum(axis=1).max() > prior.fan_in:
        terms = 3 ** int(prior.needs_order().sum())
        if terms + _FAMILY_COST * count_families(prior) <= _CHEAP_COST:
            return IndependentSampler(posterior, settings)
    return auto_sampler(posterior, settings)


def auto_sampler(posterior: GraphPosterior, settings: Settings) -> AutoSampler:
    return AutoSampler(posterior, settings, NetworkMoves(posterior))


class IndependentSampler(TableSampler):
    notes: tuple[str, ...] = (_INDEPENDENT,)

    def __init__(self, posterior: GraphPosterior, settings: Settings) -> None:
        super().__init__(posterior, settings)
        self.method = "exact"
        self.fewest_draws = max(_FIRST_CHECK_DRAWS // settings.chains, self.fewest_draws)

    def maker_of(self, state: State) -> AnySampler:
        """Independent draws leave no state."""
        return auto_sampler(self.posterior, self.settings) if state else self
