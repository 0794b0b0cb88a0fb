"""The samplers, by the names that the settings use."""

from mixbn.errors import InputError
from mixbn.model.coupling import Coupling
from mixbn.model.settings import APPLIES_WHEN, Settings
from mixbn.model.target import Target
from mixbn.samplers.auto import AutoSampler
from mixbn.samplers.base import Sampler
from mixbn.samplers.coupled import CoupledSampler
from mixbn.samplers.coupled_auto import CoupledAutoSampler
from mixbn.samplers.exact import ExactSampler
from mixbn.samplers.order import OrderSampler
from mixbn.samplers.structure import StructureSampler

SAMPLERS: dict[str, type[Sampler]] = {
    "auto": AutoSampler,
    "structure": StructureSampler,
    "order": OrderSampler,
    "exact": ExactSampler,
}
COUPLED_SAMPLERS: dict[str, type[CoupledSampler]] = {"auto": CoupledAutoSampler}


def make_sampler(target: Target | Coupling, settings: Settings) -> Sampler:
    if isinstance(target, Target):
        sampler = SAMPLERS[settings.sampler](target, settings.in_effect())
    elif settings.sampler in COUPLED_SAMPLERS:
        sampler = COUPLED_SAMPLERS[settings.sampler](target, settings.in_effect())
    else:
        raise InputError(
            f"The {settings.sampler} method cannot couple groups. Use the auto sampler, or fit the "
            "groups separately or pooled.",
            option="sampler",
        )
    # Nobody expects self-loops of a static network, but they may expect these to have worked.
    unused = [name for name in settings.ignored() if "sampler" in APPLIES_WHEN[name]]
    if unused:
        labels = ", ".join(settings.declared()[name].label for name in unused)
        note = f"The {settings.sampler} sampler has no use for these settings: {labels}."
        sampler.notes = (*sampler.notes, note)
    return sampler
