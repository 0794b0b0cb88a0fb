"""A section of a tab of findings: it draws markup, and hands out the files behind it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import mixbn
from mixbn_dashboard import kinds
from mixbn_dashboard.components.widgets import Canvas
from mixbn_dashboard.content import exports
from mixbn_dashboard.content.networks import WholeResult
from mixbn_dashboard.figures.files import FORMATS, to_file
from mixbn_dashboard.figures.scene import Scene
from mixbn_dashboard.figures.svg import to_svg
from mixbn_dashboard.markup import Html, div, file_button, fill, note
from mixbn_dashboard.privacy import Names
from mixbn_dashboard.report import report_html
from mixbn_dashboard.views.shared.view import View
from mixbn_dashboard.workspace import Workspace
from mixbn_dashboard.workspace.jobs import BackgroundJob, answer, in_words

_T = TypeVar("_T")
PLACING = note("Placing the items…", "lead")
_CHECKS = mixbn.sufficiency, mixbn.forecast_check, mixbn.sensitivity, mixbn.stability
_PROGRESS = (
    '<div class="job"><progress value="{:.2f}" aria-label="Progress"></progress>'
    '<button data-key="cancel {}">Cancel</button></div>'
)


class Section(View):
    """A figure is downloaded as it was last drawn."""

    patience = 0.15

    def __init__(self, workspace: Workspace) -> None:
        self._scenes: dict[str, Callable[[], Scene]] = {}
        self._bound: list[tuple[Canvas, Callable[..., Html], Sequence[Any]]] = []
        super().__init__(workspace)

    def subject(self) -> Any:
        """What `present` is given, or None while there is nothing to show."""
        return self.workspace.settled

    def refresh(self) -> None:
        if subject := self.subject():
            self.present(subject)

    def present(self, result: Any) -> None:
        for canvas, make, controls in self._bound:
            self.draw(canvas, make, result, *(control.value for control in controls))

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

    def canvas(self, markup: str = "", **handlers: Callable[..., Any]) -> Canvas:
        return Canvas(markup, on_key=self._pressed, make_file=self.make_file, **handlers)

    def bound(self, make: Callable[..., Html], *controls: Any) -> Canvas:
        """A canvas that `present` fills with what `make` gives for the controls' values."""
        self.follow(*controls)
        self._bound.append((canvas := self.canvas(), make, controls))
        return canvas

    def draw(self, canvas: Canvas, make: Callable[..., Html], *sources: object) -> None:
        """Fill a canvas with the markup that `make` gives, whenever its sources change."""
        if (made := self.computed(str(canvas.name), make, *sources)) is not None:
            canvas.display(note(in_words(made), "alert") if isinstance(made, Exception) else made)

    def show_job(
        self,
        canvas: Canvas,
        job: BackgroundJob | None,
        key: str,
        label: str,
        describe: Any,
        about: str = "",
    ) -> None:
        """Its answer, its progress, or the button that starts it, if it has a label."""
        state = job and f"{job.done()} {job.share:.2f}"
        if not self.changed(key, job, state, self.subject(), self.workspace.settings):
            return
        if job and not job.done():
            canvas.display(about + fill(_PROGRESS, job.share, key))
        elif (found := answer(job)) is not None:
            canvas.display(describe(found))
        else:
            button = begin_button(key, label) * bool(label)
            canvas.display(about + note(job and job.failure, "caution") + button)

    def is_arranged(self, result: WholeResult) -> bool:
        """If not, the items are given the places that they then keep in all groups and runs."""
        if len(result.presentation.positions) == len(result.items):
            return True
        self.computed("places", lambda _: self.workspace.findings.arrange(), result)
        return False

    def figure(self, name: str, scene: Scene, for_file: Callable[[], Scene] | None = None) -> Html:
        self._scenes[name] = for_file or (lambda: scene)
        return fill("<figure>{}{}</figure>", to_svg(scene, live=True), format_buttons(name))

    def named_figure(self, name: str, data: mixbn.Diary, make: Callable[[Names], Scene]) -> Html:
        """The page names people, and its file does so only on request."""
        shown = make(Names(data, identifiers=True))
        return self.figure(name, shown, lambda: make(Names(data, self.workspace.identifiers)))

    def make_file(self, name: str) -> bytes:
        stem, _, kind = name.rpartition(".")
        if stem in self._scenes and kind in FORMATS:
            return to_file(self._scenes[stem](), kind)
        if not (result := self.workspace.settled):
            raise mixbn.InputError("Files can be made once the run has ended or is paused.")
        if name == exports.REPORT:
            return self._report(result).encode()
        return kinds.files(result)[name].make(result)

    def _report(self, result: mixbn.AnyResult) -> str:
        workspace, findings = self.workspace, self.workspace.findings
        is_one = kinds.whole(result) and not result.groups
        enough = findings.begin(mixbn.sufficiency, again=True) if is_one else None
        classifying = workspace.classifying
        return report_html(
            result,
            identifiers=workspace.identifiers,
            sufficiency=answer(enough, wait=True),
            forecast=answer(findings.job(mixbn.forecast_check)),
            sensitivity=answer(findings.job(mixbn.sensitivity)),
            stability=answer(findings.job(mixbn.stability)),
            classification=answer(classifying.cohort) if classifying.data is result.data else None,
            pairs=findings.compared,
        )

    def _pressed(self, key: str) -> None:
        action, _, argument = key.partition(" ")
        self.press(action, argument)


class NetworkSection(Section):
    """Shows a settled result, or its chosen group."""

    def subject(self) -> mixbn.Result | None:
        return self.workspace.network

    def press(self, action: str, argument: str) -> None:
        check = {check.__name__: check for check in _CHECKS}[argument]
        if action == "begin":
            self.workspace.findings.begin(check, again=True)
        elif job := self.workspace.findings.job(check):
            job.cancel()


def begin_button(name: str, label: str) -> Html:
    return fill('<button class="outlined" data-key="begin {}">{}</button>', name, label)


def format_buttons(figure: str) -> Html:
    return div("formats", *(file_button(f"{figure}.{kind}", kind.upper()) for kind in FORMATS))
