"""The names that saved files give to the fields of the engine's own types.

A name in a file never changes. To rename a field, map its old name to the new one here, as in
`Schema("gram freedom", freedom="degrees_of_freedom")`. Options are saved under their public names.
"""

from collections.abc import Mapping
from typing import Any


class Schema:
    def __init__(self, names: str, **renamed: str) -> None:
        self.fields = {name: renamed.get(name, name) for name in names.split()}
        """By their names in a file."""

    def saved(self, value: object) -> dict[str, Any]:
        return {name: getattr(value, field) for name, field in self.fields.items()}

    def restored(self, saved: Mapping[str, Any]) -> dict[str, Any]:
        """By field. A name that no version wrote raises KeyError."""
        return {self.fields[name]: value for name, value in saved.items()}


ROLES = Schema("items id day beep time period group covariates covariate_targets regulators")
SCHEDULE = Schema("rows series step day clock time_of_day notes hour timed")
LEDGER_STEP = Schema("label lost left")
PRESENTATION = Schema("labels positions threshold")
GRAPH_PRIOR = Schema("log_odds allowed required fan_in size_prior")
STATISTICS = Schema("gram freedom size_score", freedom="degrees_of_freedom")
ACCUMULATOR = Schema(
    "draws scores arrows batches trace graphs", scores="cpdag_counts", arrows="dag_counts"
)
TARGET_ESTIMATES = Schema(
    "score error weight weight_spread at_fan_in settled precision warm_up steps gap mixing traces "
    "watched chain_scores",
    score="probability",
    chain_scores="chain_probabilities",
)
STATE_KEYS = {
    "heats": "inverse_temperatures",
    "sightings": "pilot_samples",
    "strengths": "couplings",
    "tallied": "counted",
}
"""From a file's name to the engine's. Any other key of a sampler's state is saved as it is."""
