"""What the parts of the Network tab share."""

from collections.abc import Callable
from functools import partial
from typing import Any

import panel_material_ui as pmui

import mixbn
from mixbn_dashboard import exports
from mixbn_dashboard.figures.files import FORMATS, to_file
from mixbn_dashboard.figures.scene import Scene
from mixbn_dashboard.figures.svg import to_svg
from mixbn_dashboard.markup import file_button, fill, notes
from mixbn_dashboard.parts import View
from mixbn_dashboard.report import report_html
from mixbn_dashboard.widgets import Canvas
from mixbn_dashboard.workspace import Workspace
from mixbn_dashboard.workspace.actions import in_words

_PROGRESS = (
    '<div class="job"><progress value="{:.2f}" aria-label="Progress"></progress>'
    '<button data-key="cancel {}">Cancel</button></div>'
)


class Part(View):
    """Shows a settled result. A figure is downloaded as it was last drawn."""

    patience = 0.15

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._scenes: dict[str, Scene] = {}

    def refresh(self) -> None:
        if result := self.workspace.settled:
            self.present(result)

    def present(self, result: mixbn.Result) -> None:
        raise NotImplementedError

    def follow(self, *controls: Any, name: str = "value") -> None:
        """Answer these controls at once, not at the next frame."""
        for control in controls:
            control.param.watch(lambda _: self.refresh(), name)

    def canvas(self, **handlers: Callable[..., Any]) -> Canvas:
        return Canvas(on_key=self._pressed, make_file=self.make_file, **handlers)

    def draw(self, canvas: Canvas, make: Callable[..., str], *sources: object) -> None:
        """Fill a canvas with the markup that `make` gives, whenever its sources change."""
        markup = self.computed(str(canvas.name), make, *sources)
        if isinstance(markup, Exception):
            canvas.markup = notes([in_words(markup)], "alert")
        elif markup is not None:
            canvas.markup = markup

    def figure(self, name: str, scene: Scene) -> str:
        self._scenes[name] = scene
        return f"<figure>{to_svg(scene, live=True)}{format_buttons(name)}</figure>"

    def check(self, name: str, label: str, describe: Callable[[Any], str], about: str = "") -> str:
        """A check's answer, its progress, or the button that starts it."""
        job = self.workspace.findings.jobs.get(name)
        if job and job.running:
            return about + _PROGRESS.format(job.share, name)
        if job and job.answer is not None:
            return describe(job.answer)
        start = fill('<button class="outlined" data-key="begin {}">{}</button>', name, label)
        return about + notes([job.failure] if job and job.failure else [], "caution") + start

    def state_of(self, name: str) -> str:
        """Changes when `check` would give something new."""
        job = self.workspace.findings.jobs.get(name)
        return f"{id(job)} {job.running} {job.share:.2f}" if job else ""

    def make_file(self, name: str) -> bytes:
        stem, _, kind = name.rpartition(".")
        if stem in self._scenes:
            return to_file(self._scenes[stem], kind)
        if not (result := self.workspace.settled):
            raise mixbn.InputError("Files can be made once the run has ended or is paused.")
        if name != exports.REPORT:
            return exports.FILES[name].make(result)
        return self._report(result)

    def _report(self, result: mixbn.Result) -> bytes:
        findings = self.workspace.findings
        enough = findings.begin(mixbn.sufficiency, again=True)
        return report_html(
            result,
            sufficiency=enough.wait() if enough else None,
            forecast=findings.answer(mixbn.forecast_check),
            sensitivity=findings.answer(mixbn.sensitivity),
        ).encode()

    def _pressed(self, key: str) -> None:
        action, name = key.split()
        findings = self.workspace.findings
        checks = mixbn.sufficiency, mixbn.forecast_check, mixbn.sensitivity
        if action == "begin":
            findings.begin({check.__name__: check for check in checks}[name], again=True)
        elif job := findings.jobs.get(name):
            job.cancel()


def format_buttons(figure: str) -> str:
    buttons = "".join(file_button(f"{figure}.{kind}", kind.upper()) for kind in FORMATS)
    return f'<div class="formats">{buttons}</div>'


toggle = partial(
    pmui.RadioButtonGroup,
    size="small",
    margin=0,
    align="center",
    sx={"& button": {"whiteSpace": "nowrap", "px": 1.5, "py": 0.5}},
)
