"""Which group each person resembles, and the same for a new patient's file."""

from functools import partial

import panel as pn

import mixbn
from mixbn_dashboard import group_pictures, group_tables
from mixbn_dashboard.markup import explained, file_button, notes
from mixbn_dashboard.panels.part import Part, begin_button, job_markup, job_state, toggle
from mixbn_dashboard.parts import Text, heading, wide_card, wide_row
from mixbn_dashboard.privacy import Names
from mixbn_dashboard.widgets import upload_button
from mixbn_dashboard.workspace import Files, Workspace
from mixbn_dashboard.workspace.classifying import Classifying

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


class Classification(Part):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._cohort, self._new, self._people = self.canvas(), self.canvas(), self.canvas()
        self._mode = toggle(options={mode.title(): mode for mode in mixbn.MODES}, value="mixed")
        self.follow(self._mode)
        upload = upload_button(
            workspace, self._meet, "Upload a new patient's file", size="small", margin=0
        )
        title = heading("Each person", "those put in another group come first")
        self._each = wide_card(wide_row(title, self._mode), self._people, visible=False)
        self.layout = pn.Column(
            wide_card(
                heading(explained("[Classification](classification)"), "leaving one person out"),
                self._cohort,
            ),
            wide_card(
                wide_row(heading("A new patient", "a diary with the same items"), upload),
                Text(notes([group_tables.NO_DIAGNOSIS], "caution")),
                self._new,
            ),
            self._each,
            sizing_mode="stretch_width",
        )

    def subject(self) -> Classifying:
        return self.workspace.classifying

    def present(self, result: Classifying) -> None:
        cohort, newcomers = result.cohort, result.newcomers
        if self.changed("cohort", result, job_state(cohort), self.workspace.settings):
            self._cohort.markup = job_markup(
                cohort,
                "cohort",
                "Classify everyone",
                partial(self._errors, result),
                notes([_ABOUT]),
            )
        if self.changed("new", result, job_state(newcomers)):
            self._new.markup = job_markup(newcomers, "newcomers", "", partial(_newcomers, result))
        checked = cohort.answer if cohort else None
        self._each.visible = checked is not None
        if checked is not None:
            self.draw(self._people, _people, checked, self._mode.value)

    def press(self, action: str, argument: str) -> None:
        classifying = self.subject()
        if action == "begin":
            classifying.begin(self.workspace.settings)
        elif job := classifying.cohort if argument == "cohort" else classifying.newcomers:
            job.cancel()

    def make_file(self, name: str) -> bytes:
        classifying = self.subject()
        for job in filter(None, (classifying.cohort, classifying.newcomers)):
            if job.answer is not None and name in (files := job.answer.files()):
                return str(files[name]).encode()
        return super().make_file(name)

    def _meet(self, files: Files) -> None:
        self.subject().meet(files, self.workspace.settings)

    def _errors(self, classifying: Classifying, checked: mixbn.Classification) -> str:
        data, markup = classifying.data, ""
        if classifying.is_outdated(self.workspace.settings):
            markup += notes([_OUTDATED], "caution") + begin_button("cohort", "Classify again")
        errors = group_tables.error_rates(checked, Names(data, identifiers=True))
        markup += f'<div class="tall">{errors}</div>'
        if len(checked.groups) <= group_pictures.MOST_CONFUSED:
            make = partial(group_pictures.confusion, checked)
            markup += self.figure_of_groups("confusion", data, make)
        return markup + notes(group_tables.own_notes(checked, data)) + _buttons(checked)


def _newcomers(classifying: Classifying, found: mixbn.Classification) -> str:
    said = notes(group_tables.own_notes(found, classifying.data))
    return group_tables.people(found, found.modes) + said + _buttons(found)


def _people(checked: mixbn.Classification, mode: str) -> str:
    return group_tables.people(checked, [mode])


def _buttons(found: mixbn.Classification) -> str:
    return " ".join(
        file_button(name, _LABELS.get(name, name), "outlined") for name in found.files()
    )
