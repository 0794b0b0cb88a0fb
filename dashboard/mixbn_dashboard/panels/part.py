"""A part of a tab of findings: it draws markup, and hands out the files behind it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

import panel_material_ui as pmui

import mixbn
from mixbn_dashboard import exports
from mixbn_dashboard.figures.files import FORMATS, to_file
from mixbn_dashboard.figures.scene import Scene
from mixbn_dashboard.figures.svg import to_svg
from mixbn_dashboard.kinds import WholeResult
from mixbn_dashboard.markup import file_button, fill, notes
from mixbn_dashboard.parts import View
from mixbn_dashboard.privacy import Names
from mixbn_dashboard.report import report_html
from mixbn_dashboard.widgets import Canvas
from mixbn_dashboard.workspace import Workspace
from mixbn_dashboard.workspace.actions import in_words
from mixbn_dashboard.workspace.jobs import Job

_T = TypeVar("_T")
PLACING = notes(["Placing the items…"], "lead")
_PROGRESS = (
    '<div class="job"><progress value="{:.2f}" aria-label="Progress"></progress>'
    '<button data-key="cancel {}">Cancel</button></div>'
)


class Part(View):
    """A figure is downloaded as it was last drawn, but for the names of people."""

    patience = 0.15

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._scenes: dict[str, Callable[[], Scene]] = {}

    def subject(self) -> Any:
        """What `present` is given, or None while there is nothing to show."""
        return self.workspace.settled

    def refresh(self) -> None:
        if subject := self.subject():
            self.present(subject)

    def present(self, result: Any) -> None:
        raise NotImplementedError

    def press(self, action: str, argument: str) -> None:
        """Answer a button whose key is "action argument"."""

    def follow(self, *controls: Any, name: str = "value") -> None:
        """Answer these controls at once, not at the next frame."""
        for control in controls:
            control.param.watch(lambda _: self.refresh(), name)

    def choice(self, control: Any, options: Mapping[str, _T], first: _T | None = None) -> _T:
        """What a `toggle` chooses among these, by their titles. A single one is not shown."""
        if control.options != list(options):
            titles = [title for title, value in options.items() if value == first] or [*options]
            control.param.update(options=[*options], value=titles[0], visible=len(options) > 1)
        return options[control.value]

    def canvas(self, **handlers: Callable[..., Any]) -> Canvas:
        return Canvas(on_key=self._pressed, make_file=self.make_file, **handlers)

    def draw(self, canvas: Canvas, make: Callable[..., str], *sources: object) -> None:
        """Fill a canvas with the markup that `make` gives, whenever its sources change."""
        markup = self.computed(str(canvas.name), make, *sources)
        if isinstance(markup, Exception):
            canvas.markup = notes([in_words(markup)], "alert")
        elif markup is not None:
            canvas.markup = markup

    def is_arranged(self, result: WholeResult) -> bool:
        """If not, the items are given the places that they then keep in all groups and runs."""
        if len(result.presentation.positions) == len(result.items):
            return True
        self.computed("places", lambda _: self.workspace.findings.arrange(), result)
        return False

    def figure(self, name: str, scene: Scene, for_file: Callable[[], Scene] | None = None) -> str:
        self._scenes[name] = for_file or (lambda: scene)
        return f"<figure>{to_svg(scene, live=True)}{format_buttons(name)}</figure>"

    def figure_of_groups(self, name: str, data: mixbn.Diary, make: Callable[[Names], Scene]) -> str:
        shown = make(Names(data, identifiers=True))
        return self.figure(name, shown, lambda: make(Names(data, self.workspace.identifiers)))

    def make_file(self, name: str) -> bytes:
        stem, _, kind = name.rpartition(".")
        if stem in self._scenes and kind in FORMATS:
            return to_file(self._scenes[stem](), kind)
        if not (result := self.workspace.settled):
            raise mixbn.InputError("Files can be made once the run has ended or is paused.")
        if name != exports.REPORT:
            return exports.files(result)[name].make(result)
        return self._report(result)

    def _report(self, result: mixbn.AnyResult) -> bytes:
        workspace, findings = self.workspace, self.workspace.findings
        is_one = isinstance(result, mixbn.Result)
        enough = findings.begin(mixbn.sufficiency, again=True) if is_one else None
        classifying = workspace.classifying
        classified = classifying.cohort if classifying.data is result.data else None
        return report_html(
            result,
            identifiers=workspace.identifiers,
            sufficiency=enough.wait() if enough else None,
            forecast=findings.answer(mixbn.forecast_check),
            sensitivity=findings.answer(mixbn.sensitivity),
            stability=findings.answer(mixbn.stability),
            classification=classified.answer if classified else None,
            pairs=findings.compared,
        ).encode()

    def _pressed(self, key: str) -> None:
        action, _, argument = key.partition(" ")
        self.press(action, argument)


def job_markup(
    job: Job | None, name: str, label: str, describe: Callable[[Any], str], about: str = ""
) -> str:
    """A job's answer, its progress, or the button that starts it, if that has a `label`."""
    if job and job.running:
        return about + _PROGRESS.format(job.share, name)
    if job and job.answer is not None:
        return describe(job.answer)
    failure = notes([job.failure] if job and job.failure else [], "caution")
    return about + failure + (begin_button(name, label) if label else "")


def begin_button(name: str, label: str) -> str:
    return fill('<button class="outlined" data-key="begin {}">{}</button>', name, label)


def job_state(job: Job | None) -> str:
    """Changes when `job_markup` would give something new."""
    return f"{id(job)} {job.running} {job.share:.2f}" if job else ""


def format_buttons(figure: str) -> str:
    buttons = "".join(file_button(f"{figure}.{kind}", kind.upper()) for kind in FORMATS)
    return f'<div class="formats">{buttons}</div>'


toggle = partial(
    pmui.RadioButtonGroup,
    size="small",
    margin=0,
    align="center",
    sx={"& button": {"whiteSpace": "nowrap", "px": 1.1, "py": 0.5}},
)
