"""Every sampler on offer. The settings, the page, the commands and the methods text follow it.

It names each one's module without importing it, so that `mixbn --help` loads no numba.
"""

from typing import NamedTuple

CONTROLS = ("tempering", "candidates", "burn_in", "thinning", "start")
"""The settings that only some samplers use."""


class SamplerEntry(NamedTuple):
    make: str
    """As "module:name": what makes the sampler, from a posterior and the settings."""
    help: str
    """A sentence for whoever chooses one."""
    description: str
    """It completes "Graphs came from" in the methods paragraph."""
    controls: tuple[str, ...] = ("burn_in", "thinning", "start")
    make_coupled: str = ""
    """Likewise for coupled groups, if it can sample them."""
    bias: str = ""
    """Its name and a warning, if its draws are not from the posterior."""
    enumerates_targets: bool = False
    samples_targets: bool = False
    """What choosing it permits for a network that is solved target by target."""
    why_not_by_target: str = "This sampler cannot solve a network target by target."


SAMPLERS = {
    "auto": SamplerEntry(
        make="mixbn.samplers.default:default_sampler",
        help="Auto is fast and unbiased.",
        description="MCMC over directed acyclic graphs with Gibbs scans of parents and edge "
        "reversals",
        controls=("tempering", "burn_in", "thinning", "start"),
        make_coupled="mixbn.samplers.coupled.auto:coupled_auto_sampler",
        enumerates_targets=True,
        samples_targets=True,
    ),
    "structure": SamplerEntry(
        make="mixbn.samplers.structure:StructureSampler",
        help="Structure is the classic single-edge MCMC.",
        description="structure MCMC with single-edge moves",
        make_coupled="mixbn.samplers.coupled.structure:CoupledStructureSampler",
        samples_targets=True,
    ),
    "order": SamplerEntry(
        make="mixbn.samplers.order:OrderSampler",
        help="Order mixes well but is biased.",
        description="order MCMC, which is biased towards graphs that fit many orders",
        controls=("candidates", "burn_in", "thinning"),
        make_coupled="mixbn.samplers.coupled.order:CoupledOrderSampler",
        bias="order MCMC, which is biased",
        why_not_by_target="Order MCMC orders same-time links, and this network has none.",
    ),
    "exact": SamplerEntry(
        make="mixbn.samplers.exact:ExactSampler",
        help="Exact solves small problems outright.",
        description="independent draws from the exact posterior",
        controls=(),
        enumerates_targets=True,
    ),
}
