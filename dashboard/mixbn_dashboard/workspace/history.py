"""Earlier runs, kept in their saved form, which leaves out the samplers' large tables."""

from typing import Any, NamedTuple

import mixbn
from mixbn_dashboard import kinds
from mixbn_dashboard.workspace.jobs import BackgroundJob, answer

MOST_RUNS = 8


class EarlierRun(NamedTuple):
    number: int
    facts: tuple[str, ...]
    saving: BackgroundJob

    def to_bytes(self) -> bytes:
        if (content := answer(self.saving, wait=True)) is None:
            raise mixbn.InputError(f"Run {self.number} could not be kept. {self.saving.failure}")
        return bytes(content)

    def load(self) -> Any:
        return mixbn.load({f"Run {self.number}": self.to_bytes()})


class History:
    def __init__(self) -> None:
        self.runs: tuple[EarlierRun, ...] = ()
        """The latest first."""
        self.number = 1
        """That of the present run."""

    def add(self, result: mixbn.AnyResult | None) -> None:
        """Keep a result that is about to be replaced."""
        if result:
            saving = BackgroundJob(lambda progress: result.to_bytes())
            earlier = EarlierRun(self.number, facts(result), saving)
            self.runs, self.number = (earlier, *self.runs)[:MOST_RUNS], self.number + 1


def facts(result: mixbn.AnyResult) -> tuple[str, ...]:
    """What tells a run from others: its mode, data, changed settings and verdict."""
    settings, values = result.settings, result.settings.to_dict()
    fitting = [name for name, own in mixbn.PRESETS.items() if values | own == values]
    preset = max(fitting, key=lambda name: len(mixbn.PRESETS[name]), default="")
    usual = mixbn.Settings().to_dict() | mixbn.PRESETS.get(preset, {})
    changed = [
        f"{name.replace('_', ' ')}: {len(value) if name == 'knowledge' else value}"
        for name, value in values.items()
        if value != usual[name] and name not in ("mode", "seed", "threads")
    ]
    others = ", ".join([f"{preset} preset"] * bool(preset) + changed) or "defaults"
    return settings.mode, result.data.name, kinds.size(result), others, result.explanation.headline
