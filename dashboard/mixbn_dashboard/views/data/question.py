"""What must be settled before a file can be read, with the control that settles it."""

from typing import Any

import panel as pn

import mixbn
from mixbn_dashboard.components.forms import Form, labelled, select
from mixbn_dashboard.components.layout import Text, wide_card, wide_row
from mixbn_dashboard.components.widgets import Picker
from mixbn_dashboard.markup import note
from mixbn_dashboard.views.data.columns import MOST_OFFERED, NO_SUCH_COLUMN
from mixbn_dashboard.views.shared.view import View
from mixbn_dashboard.workspace.inputs import ROLES, Question

_MESSAGE = '<h2 class="section">A question</h2><p class="note">{}</p><p class="lead">{}</p>'


class QuestionCard(View):
    def build(self) -> object:
        self._answers: dict[str, Any] = {}
        self._message, self._controls = Text(), wide_row(gap=10, margin=(8, 0, 14, 0))
        self._order = Text(margin=(0, 0, 10, 0))
        kept = note("Cancel keeps the data as they were.")
        buttons = pn.Row(
            self.button("Continue", self._answer, margin=0),
            self.button("Cancel", self.workspace.cancel, variant="text"),
            Text(kept, width=300, sizing_mode=None, align="center"),
        )
        return wide_card(self._message, self._controls, self._order, buttons, visible=False)

    def refresh(self) -> None:
        question = self.workspace.question
        self._order.display(note(" < ".join(self._answers.get("answer_order", [])), "lead"))
        if self.changed("question", question):
            self.layout.visible = bool(question)
            self._controls[:] = self._controls_for(question) if question else []
            if question:
                self._message.write(_MESSAGE, question.name, question.error)

    def _answer(self) -> None:
        """A role left at "Guess" keeps what the user said of it earlier, if anything."""
        question = self.workspace.question
        asked = {*question.options, question.error.option} if question else set()
        given = self._answers.items()
        self.workspace.answer(**{name: value for name, value in given if value or name in asked})

    def _controls_for(self, question: Question) -> list[Any]:
        error, declared = question.error, mixbn.Reading.declared()
        option = str(error.option)
        form = Form(declared, lambda **values: self._answers.update(values))
        choices: dict[str, dict[str, Any]] = {}
        if option in ("items", "answer_order"):
            ticked = [name for name in question.options.get(option, []) if name in error.choices]
            self._answers = {option: ticked}
            offered = list(error.choices[:MOST_OFFERED])
            picker = Picker(options=offered, ordered=option != "items", least=0, patience=0)
            form.add(option, picker)
        else:
            choices, self._answers = _choices(error), {}
            for name, own in choices.items():
                given, values = question.options.get(name), list(own.values())
                self._answers[name] = given if given in values else values[0]
                form.add(name, select(declared[name].label, max_width=360))
        if error.code is mixbn.Code.GENES_IN_ROWS:
            self._answers["genes_in_rows"] = False
            form.add("genes_in_rows")
        form.show(self._answers, choices)
        return list(form.widgets.values())


def _choices(error: mixbn.UnsettledError) -> dict[str, dict[str, Any]]:
    """Where one role is in doubt, the cure may lie with another, so all are offered."""
    option = str(error.option)
    offered = labelled(error.columns[:MOST_OFFERED])
    if option == "group":
        return {option: {"No groups": None} | offered}
    if option not in ROLES:
        return {option: labelled(error.choices[:MOST_OFFERED])}
    columns = {"Guess": None} | NO_SUCH_COLUMN | offered
    return dict.fromkeys([option, *ROLES], columns)
