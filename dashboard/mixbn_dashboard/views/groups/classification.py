"""Which group each person resembles, and the same for a new patient's file."""

from functools import partial

import mixbn
from mixbn_dashboard.components.forms import toggle
from mixbn_dashboard.components.layout import Text, heading, wide_card, wide_column, wide_row
from mixbn_dashboard.content.groups import classification
from mixbn_dashboard.markup import Html, div, file_button, joined, note, notes
from mixbn_dashboard.privacy import Names
from mixbn_dashboard.views.shared.section import Section, begin_button
from mixbn_dashboard.workspace.classification import ClassificationJobs
from mixbn_dashboard.workspace.inputs import Files
from mixbn_dashboard.workspace.jobs import answer

_ABOUT = (
    "Each person is left out, every group's network is fitted without them, and they go to the "
    "group that accounts best for their answers. That is done under the static, dynamic and mixed "
    "models. It can take some minutes; you can go on meanwhile, and the answer joins the report."
)
_OUTDATED = "The settings have changed since this classification was made."
_LABELS = {
    "classification.csv": "Classification table",
    "probabilities.csv": "Probabilities",
    "error_rates.csv": "Error rates",
    "new_classification.csv": "Their classification",
    "new_probabilities.csv": "Their probabilities",
}


class ClassificationSection(Section):
    def build(self) -> object:
        self._cohort, self._new, self._people = self.canvas(), self.canvas(), self.canvas()
        self._mode = toggle(options={mode.title(): mode for mode in mixbn.MODES}, value="mixed")
        self.follow(self._mode)
        label = "Upload a new patient's file"
        upload = self.upload_button(label, self._add, size="small", margin=0)
        title = heading("Each person", "those put in another group come first")
        self._each = wide_card(wide_row(title, self._mode), self._people, visible=False)
        cohort = heading("[Classification](classification)", "leaving one person out")
        return wide_column(
            wide_card(cohort, self._cohort),
            wide_card(
                wide_row(heading("A new patient", "a diary with the same items"), upload),
                Text(note(classification.NO_DIAGNOSIS, "caution")),
                self._new,
            ),
            self._each,
        )

    def subject(self) -> ClassificationJobs:
        return self.workspace.classifying

    def present(self, result: ClassificationJobs) -> None:
        errors, about = partial(self._errors, result), note(_ABOUT)
        self.show_job(self._cohort, result.cohort, "cohort", "Classify everyone", errors, about)
        self.show_job(self._new, result.newcomers, "newcomers", "", partial(_newcomers, result))
        checked = answer(result.cohort)
        self._each.visible = checked is not None
        if checked is not None:
            self.draw(self._people, classification.people, checked, self._mode.value)

    def press(self, action: str, argument: str) -> None:
        classifying = self.subject()
        if action == "begin":
            classifying.begin(self.workspace.settings)
        elif job := classifying.cohort if argument == "cohort" else classifying.newcomers:
            job.cancel()

    def make_file(self, name: str) -> bytes:
        classifying = self.subject()
        for found in map(answer, (classifying.cohort, classifying.newcomers)):
            if found is not None and name in (files := found.files()):
                return str(files[name]).encode()
        return super().make_file(name)

    def _add(self, files: Files) -> None:
        self.subject().classify_new(files, self.workspace.settings)

    def _errors(self, classifying: ClassificationJobs, checked: mixbn.Classification) -> Html:
        data, markup = classifying.data, Html()
        if classifying.is_outdated(self.workspace.settings):
            markup += note(_OUTDATED, "caution") + begin_button("cohort", "Classify again")
        errors = classification.error_rates(checked, Names(data, identifiers=True))
        markup += div("tall", errors)
        if len(checked.groups) <= classification.MOST_CONFUSED:
            make = partial(classification.confusion, checked)
            markup += self.named_figure("confusion", data, make)
        return markup + notes(classification.own_notes(checked, data)) + _buttons(checked)


def _newcomers(classifying: ClassificationJobs, found: mixbn.Classification) -> Html:
    said = notes(classification.own_notes(found, classifying.data))
    return classification.people(found, *found.modes) + said + _buttons(found)


def _buttons(found: mixbn.Classification) -> Html:
    buttons = (file_button(name, _LABELS.get(name, name), "outlined") for name in found.files())
    return joined(buttons, " ")
