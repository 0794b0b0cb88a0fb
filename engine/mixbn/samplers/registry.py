"""The samplers, by the names that the settings use."""

from mixbn.model.settings import Settings
from mixbn.model.target import Target
from mixbn.samplers.auto import AutoSampler
from mixbn.samplers.base import Sampler

SAMPLERS: dict[str, type[Sampler]] = {"auto": AutoSampler}


def make_sampler(target: Target, settings: Settings) -> Sampler:
    return SAMPLERS[settings.sampler](target, settings)
