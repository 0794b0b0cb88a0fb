"""What becomes of every row, and what to know before the run."""

import mixbn
from mixbn_dashboard import kinds, tables
from mixbn_dashboard.markup import notes, table
from mixbn_dashboard.parts import Text, View, heading, wide_card
from mixbn_dashboard.workspace import Workspace


class Ledger(View):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._hint, self._steps, self._guesses = Text(), Text(), Text()
        title = heading("What will be analysed", "every row is accounted for")
        self.layout = wide_card(title, self._hint, self._steps, self._guesses, max_width=480)

    def refresh(self) -> None:
        data, settings = self.workspace.data, self.workspace.settings
        if self.changed("guesses", data):
            self._steps.object = notes(["Counting…"])
            hints = gene_hints(data)
            self._hint.object = notes(hints, "alert")
            self._guesses.object = f'<div class="scroll">{notes(data.notes[len(hints) :])}</div>'
        markup = self.computed("steps", _describe, data, settings)
        # Large data take seconds to prepare, and the earlier counts must not pass for new ones.
        self._steps.styles = {"opacity": "0.4" if "steps" in self._awaited else "1"}
        if isinstance(markup, Exception):
            self._steps.write('<p class="alert">{}</p>', markup)
        elif markup:
            self._steps.object = markup


def gene_hints(data: mixbn.Diary) -> list[str]:
    """The notes that suspect a table with its genes in rows."""
    return [note for note in data.notes if "--genes-in-rows" in note]


def _describe(data: mixbn.Diary, settings: mixbn.Settings) -> str:
    # One after the other, as each makes its own copy of data that may be large.
    steps = _steps(mixbn.clean(data, settings, lagged=mixbn.MODES[settings.mode].lagged))
    try:
        mixbn.check(data, settings.in_effect())
    except mixbn.InputError as refusal:
        return notes([f"A run cannot start. {refusal}"], "alert") + steps
    return steps


def _steps(cleaned: mixbn.Cleaned) -> str:
    return tables.ledger(cleaned) + _groups(cleaned) + notes(cleaned.notes, "caution")


def _groups(cleaned: mixbn.Cleaned) -> str:
    if not cleaned.groups:
        return ""
    sizes = kinds.group_sizes(cleaned).set_index("group")
    rows = ([group, *(f"{count:,}" for count in counts)] for group, *counts in sizes.itertuples())
    headers = (f"#{name.replace('_', ' ').capitalize()}" for name in sizes.columns)
    listed = table(("Group", *headers), rows)
    return f'<div class="scroll" style="margin: 8px 0">{listed}</div>'
