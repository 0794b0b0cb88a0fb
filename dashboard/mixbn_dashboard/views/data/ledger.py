"""What becomes of every row, and what to know before the run."""

import mixbn
from mixbn_dashboard.components.layout import Text, heading, wide_card
from mixbn_dashboard.content import rows
from mixbn_dashboard.markup import Html, div, fill, note, notes, table
from mixbn_dashboard.views.shared.view import View


class LedgerCard(View):
    def build(self) -> object:
        self._hint, self._steps, self._guesses = Text(), Text(), Text()
        title = heading("What will be analysed", "every row is accounted for")
        return wide_card(title, self._hint, self._steps, self._guesses, max_width=480)

    def refresh(self) -> None:
        data, settings = self.workspace.data, self.workspace.settings
        if self.changed("guesses", data):
            self._steps.display(note("Counting…"))
            self._hint.display(notes(data.hints, "alert"))
            self._guesses.display(div("scroll", notes(data.notes[len(data.hints) :])))
        markup = self.computed("steps", _describe, data, settings)
        # Large data take seconds to prepare, and the earlier counts must not pass for new ones.
        self._steps.styles = {"opacity": "0.4" if "steps" in self._awaited else "1"}
        if markup:
            self._steps.display(note(markup, "alert") if isinstance(markup, Exception) else markup)


def _describe(data: mixbn.Diary, settings: mixbn.Settings) -> Html:
    # While this is held, the check need not prepare the data again.
    cleaned = mixbn.clean(data, settings, lagged=mixbn.MODES[settings.mode].lagged)
    steps = rows.ledger(cleaned) + _groups(cleaned) + notes(cleaned.notes, "caution")
    try:
        mixbn.check(data, settings.in_effect())
    except mixbn.InputError as refusal:
        return note(f"A run cannot start. {refusal}", "alert") + steps
    return steps


def _groups(cleaned: mixbn.Cleaned) -> Html:
    if not cleaned.groups:
        return Html()
    sizes = rows.group_sizes(cleaned).set_index("group")
    lines = ([group, *(f"{count:,}" for count in counts)] for group, *counts in sizes.itertuples())
    headers = (f"#{name.replace('_', ' ').capitalize()}" for name in sizes.columns)
    listed = table(("Group", *headers), lines)
    return fill('<div class="scroll" style="margin: 8px 0">{}</div>', listed)
