"""What becomes of every row, and what to know before the run."""

import mixbn
from mixbn_dashboard.parts import Text, View, fill, heading, notes, wide_card
from mixbn_dashboard.workspace import Workspace

_STEP = '<tr class="{}"><td class="number" width="70">{}</td><td>{}</td></tr>'


class Ledger(View):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._steps, self._guesses = Text(), Text()
        title = heading("What will be analysed", "every row is accounted for")
        self.layout = wide_card(title, self._steps, self._guesses, max_width=480)

    def refresh(self) -> None:
        data, settings = self.workspace.data, self.workspace.settings
        if self.changed("guesses", data):
            self._steps.object = notes(["Counting…"])
            self._guesses.object = f'<div class="scroll">{notes(data.notes)}</div>'
        markup = self.computed("steps", _describe, data, settings)
        # Large data take seconds to prepare, and the earlier counts must not pass for new ones.
        self._steps.styles = {"opacity": "0.4" if "steps" in self._awaited else "1"}
        if isinstance(markup, Exception):
            self._steps.write('<p class="alert">{}</p>', markup)
        elif markup:
            self._steps.object = markup


def _describe(data: mixbn.Diary, settings: mixbn.Settings) -> str:
    observations = mixbn.prepare(data, settings, lagged=mixbn.MODES[settings.mode].lagged)
    steps = "".join(
        fill(_STEP, "", f"{-step.lost:+,}".replace("-", "−"), step.label)
        if step.lost
        else fill(_STEP, "total", f"{step.left:,}", step.label)
        for step in observations.ledger
    )
    return f"<table>{steps}</table>{notes(observations.notes, 'caution')}"
