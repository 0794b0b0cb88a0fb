"""Makes the sampler that the settings name."""

import pkgutil

from mixbn.errors import InputError
from mixbn.model.coupled_posterior import CoupledPosterior
from mixbn.model.posterior import GraphPosterior
from mixbn.sampler_registry import CONTROLS, SAMPLERS
from mixbn.samplers.base import AnySampler
from mixbn.settings import Settings


def make_sampler(posterior: GraphPosterior | CoupledPosterior, settings: Settings) -> AnySampler:
    entry, ignored = SAMPLERS[settings.sampler], settings.ignored()
    make = entry.make_coupled if isinstance(posterior, CoupledPosterior) else entry.make
    if not make:
        raise InputError(
            f"The {settings.sampler} method cannot couple groups. Use the auto sampler, or fit the "
            "groups separately or pooled.",
            option="sampler",
        )
    # Copying the settings takes as long as a small problem's tables.
    in_effect = settings.in_effect() if ignored else settings
    sampler: AnySampler = pkgutil.resolve_name(make)(posterior, in_effect)
    # Nobody expects self-loops of a static network, but they may expect these to have worked.
    if unused := [name for name in ignored if name in CONTROLS]:
        labels = ", ".join(settings.declared()[name].label for name in unused)
        note = f"The {settings.sampler} sampler has no use for these settings: {labels}."
        sampler.notes = (*sampler.notes, note)
    return sampler
