"""The samplers, by the names that the settings use."""

from typing import Any

from mixbn.errors import InputError
from mixbn.model.coupling import Coupling
from mixbn.model.target import Target
from mixbn.samplers.auto import AutoSampler
from mixbn.samplers.base import Sampler, State
from mixbn.samplers.coupled.auto import CoupledAutoSampler
from mixbn.samplers.coupled.base import CoupledSampler
from mixbn.samplers.coupled.order import CoupledOrderSampler
from mixbn.samplers.coupled.structure import CoupledStructureSampler
from mixbn.samplers.exact import ExactSampler, IndependentSampler, is_cheap
from mixbn.samplers.order import OrderSampler
from mixbn.samplers.structure import StructureSampler
from mixbn.settings import APPLIES_WHEN, Settings

SAMPLERS: dict[str, type[Sampler]] = {
    "auto": AutoSampler,
    "structure": StructureSampler,
    "order": OrderSampler,
    "exact": ExactSampler,
}
COUPLED_SAMPLERS: dict[str, type[CoupledSampler]] = {
    "auto": CoupledAutoSampler,
    "structure": CoupledStructureSampler,
    "order": CoupledOrderSampler,
}
_CHAIN_CONTROLS = ("tempering", "burn_in", "thinning", "start")


def make_sampler(target: Target | Coupling, settings: Settings) -> Sampler:
    ignored = settings.ignored()
    # Copying the settings takes as long as a small problem's tables.
    in_effect = settings.in_effect() if ignored else settings
    if isinstance(target, Target):
        kind = IndependentSampler if _draws_afresh(target, settings) else SAMPLERS[settings.sampler]
        sampler = kind(target, in_effect)
    elif settings.sampler in COUPLED_SAMPLERS:
        sampler = COUPLED_SAMPLERS[settings.sampler](target, in_effect)
    else:
        raise InputError(
            f"The {settings.sampler} method cannot couple groups. Use the auto sampler, or fit the "
            "groups separately or pooled.",
            option="sampler",
        )
    # Nobody expects self-loops of a static network, but they may expect these to have worked.
    unused = [name for name in ignored if "sampler" in APPLIES_WHEN[name]]
    if unused:
        labels = ", ".join(settings.declared()[name].label for name in unused)
        note = f"The {settings.sampler} sampler has no use for these settings: {labels}."
        sampler.notes = (*sampler.notes, note)
    return sampler


def _draws_afresh(target: Target, settings: Settings) -> bool:
    """Whoever sets a control of the Markov chain gets a Markov chain."""
    untouched = all(getattr(settings, n) == Settings.param[n].default for n in _CHAIN_CONTROLS)
    binds = target.allowed.sum(axis=1).max() > target.fan_in
    return settings.sampler == "auto" and untouched and bool(binds) and is_cheap(target)


def method_of(sampler: Sampler) -> str:
    """The name of the method that is at work, which for "auto" may be the exact one."""
    return "exact" if isinstance(sampler, IndependentSampler) else sampler.settings.sampler


def variant_of(sampler: Sampler) -> dict[str, Any]:
    """The arguments of `compile_kernels` for it."""
    return {"sampler": method_of(sampler), "coupled": isinstance(sampler, CoupledSampler)}


def maker_of(state: State, sampler: Sampler) -> Sampler:
    """The sampler that left a saved chain in this state. Independent draws leave none."""
    if state and isinstance(sampler, IndependentSampler):
        return AutoSampler(sampler.target, sampler.settings)
    return sampler
