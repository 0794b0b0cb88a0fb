"""The sidebar: data, the kind of network, the run's controls and the advanced settings."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

import mixbn
from mixbn_assets.examples import EXAMPLES
from mixbn_assets.texts import GLOSSARY
from mixbn_dashboard import kinds
from mixbn_dashboard.components.forms import Form, labelled
from mixbn_dashboard.components.layout import Text, form_title, wide_column
from mixbn_dashboard.look import counted
from mixbn_dashboard.markup import explained, note
from mixbn_dashboard.views.shared.view import View
from mixbn_dashboard.workspace.inputs import ADJUSTMENTS, scores_for

_OWN_DATA = "Your own data"
_SIMULATE = "Simulate…"
_title = partial(form_title, margin=(14, 0, 4, 0))
_WIDE: dict[str, Any] = {"sizing_mode": "stretch_width", "margin": (4, 0)}
_ELSEWHERE = {"mode", "self_loops", "knowledge", "pooling", *mixbn.Preparation.declared()}
"""Settings that have a place of their own."""
_ELSEWHERE.add("scheduler")  # It can run code on the server, so no visitor may choose one.
_POOLING = {
    "coupled": "A network for each group, which borrows from the others.",
    "separate": "A network for each group, from its own data alone.",
    "pooled": "One network for all groups together.",
}
_UNADJUSTED = (
    "{} usual [adjustments](adjustments) are off, so rhythms or odd prompts can pass for links."
)
_PRESET_LABELS = {"ingham": "Genes (Ingham)"}
_TERMS = {name: key for key, entry in GLOSSARY.items() for name in entry.settings}


class Sidebar(View):
    def build(self) -> object:
        workspace, declared = self.workspace, mixbn.Settings.declared()
        self._settings = Form(declared, partial(workspace.submit, workspace.change_settings))
        self._source = Form({}, self._choose_source)
        self._data_note, self._mode_note = Text(), Text(min_height=38)
        self._knowledge_note, self._cluster_note = Text(), Text()
        upload = self.upload_button(
            "Upload a diary",
            workspace.open,
            description="CSV, Excel, SPSS or R data, a file for each person, or a saved analysis. "
            "It stays in the memory of the computer that runs mixbn.",
            **_WIDE,
        )
        self._pooling_note = Text(min_height=38)
        pooling = self._settings.add("pooling", _choices(declared["pooling"].objects))
        self._pooling = wide_column(_title("Groups"), pooling, self._pooling_note, visible=False)
        self._unadjusted_note, undo = Text(), workspace.restore_adjustments
        restore = self.button("Restore the adjustments", undo, variant="text")
        self._unadjusted = wide_column(self._unadjusted_note, restore, visible=False)
        self._buttons = self._make_buttons()
        self._advanced = pn.Column(visible=False, **_WIDE)
        unfold = pmui.Switch(label="Advanced settings", size="small", margin=(14, 0, 0, 6))
        unfold.param.watch(self._unfold, "value")
        return wide_column(
            _title("Data"),
            self._source.add("title", pmui.Select(label="Example", size="small", **_WIDE)),
            upload,
            self._data_note,
            _title("Network"),
            self._settings.add("mode", _choices(mixbn.MODES)),
            self._mode_note,
            self._setting("self_loops"),
            self._knowledge_note,
            self._pooling,
            _title("Run"),
            self._buttons["Start"],
            pn.Row(*list(self._buttons.values())[1:], **_WIDE),
            self._unadjusted,
            self._cluster_note,
            unfold,
            self._advanced,
            margin=(0, 16, 16, 16),
        )

    def refresh(self) -> None:
        workspace = self.workspace
        if not workspace.working and self.changed("widgets", workspace.finished):
            self._show_choices()
        result = workspace.result
        status = result.status if result else None
        # Set on every frame: after a quick run, a busy browser can send an earlier state back.
        start, pause, stop, longer = self._buttons.values()
        start.disabled = bool(status and status.busy and not workspace.is_outdated)
        pause.disabled = stop.disabled = not status or status.over
        pause.label = "Resume" if status is mixbn.Status.PAUSED else "Pause"
        is_solved = result and result.converged and not kinds.of(result).has_chains(result)
        longer.disabled = bool(is_solved) or not (status and status.over)

    def _setting(self, name: str) -> Any:
        """Its widget, beside a link to the glossary: a tooltip cannot be clicked."""
        link = explained(f"[?]({_TERMS[name]})") if name in _TERMS else ""
        mark = Text(
            link, sizing_mode="fixed", width=24, height=25, align="center", css_classes=["ask"]
        )
        widget = self._settings.add(name)
        if name in _ELSEWHERE:
            widget.description = ""  # Always in view, where two marks of help are one too many.
        return pn.Row(widget, mark, sizing_mode="stretch_width")

    def _make_buttons(self) -> dict[str, Any]:
        small = {"variant": "outlined", "size": "small", "sx": {"whiteSpace": "nowrap"}}
        looks: dict[str, dict[str, Any]] = {
            "Start": {"size": "large", **_WIDE},
            "Pause": {"width": 78, "margin": 0, **small},
            "Stop": {"width": 68, "margin": (0, 6), **small},
            "Run longer": {"sizing_mode": "stretch_width", "margin": 0, **small},
        }
        return {
            label: pmui.Button(label=label, on_click=partial(self._pressed, label), **look)
            for label, look in looks.items()
        }

    def _pressed(self, button: str, _: object) -> None:
        """Halting cannot be refused, and must not wait in the queue."""
        run = self.workspace.run
        if button == "Start" or not run:
            self.workspace.submit(self.workspace.start)
        elif button == "Stop":
            run.stop()
        elif button == "Run longer":
            self.workspace.submit(run.run_longer)
        elif run.snapshot().status is mixbn.Status.PAUSED:
            self.workspace.submit(run.resume)
        else:
            run.pause()

    def _choose_source(self, title: str) -> None:
        if title == _SIMULATE:
            self.workspace.submit(self.workspace.change_simulation)
        elif title in EXAMPLES:
            self.workspace.submit(self.workspace.use_example, title)

    def _unfold(self, event: Any) -> None:
        self._advanced.visible = event.new
        # Made on demand, as two dozen widgets that few users open would slow every page load.
        if self._advanced.objects:
            return
        presets = [
            pmui.Button(
                label=_PRESET_LABELS.get(label, label.replace("-", ", ").capitalize()),
                variant="text",
                size="small",
                margin=0,
                on_click=partial(self._use_preset, values),
            )
            for label, values in {"Defaults": {}, **mixbn.PRESETS}.items()
        ]
        names = [name for name in mixbn.Settings.declared() if name not in _ELSEWHERE]
        self._advanced[:] = [pn.FlexBox(*presets, margin=0), *map(self._setting, names)]
        self._show_choices()

    def _use_preset(self, values: dict[str, Any], _: object) -> None:
        defaults = mixbn.Settings().to_dict()
        names = (defaults.keys() - _ELSEWHERE).union(*mixbn.PRESETS.values()) - {"mode"}
        shown = {name: defaults[name] for name in names}
        self.workspace.submit(self.workspace.change_settings, **shown | values)

    def _show_choices(self) -> None:
        workspace, data = self.workspace, self.workspace.data
        title = workspace.example or _OWN_DATA
        self._source.show({"title": title}, {"title": labelled([*EXAMPLES, title, _SIMULATE])})
        settings = workspace.settings
        scores = {name: name for name in (*scores_for(settings.mode), settings.score)}
        self._settings.show(settings.to_dict(), {"score": scores})
        self._pooling.visible = bool(data.groups)
        self._pooling_note.display(note(explained(f"{_POOLING[settings.pooling]} [More](pooling)")))
        workspace.compile_ahead()
        for name, widget in self._settings.widgets.items():
            widget.disabled = not settings.applies(name)
        summary = mixbn.MODES[settings.mode].summary
        self._mode_note.display(note(explained(f"{summary} [Which to choose?](network-kind)")))
        in_force = f"Prior knowledge is in force for {counted(len(settings.knowledge), 'edge')}."
        self._knowledge_note.display(note(in_force * bool(settings.knowledge), "caution"))
        off = len(workspace.adjustments_off)
        self._unadjusted.visible = bool(off) and not data.is_experiment
        how_many = "The" if off == len(ADJUSTMENTS) else "Some"
        self._unadjusted_note.display(note(explained(_UNADJUSTED.format(how_many)), "caution"))
        sent = f"Jobs and their data go to the cluster at {settings.scheduler}."
        self._cluster_note.display(note(sent * bool(settings.scheduler), "caution"))
        size = f"{data.rows_read:,} rows, {len(data.roles.items):,} items."
        about = EXAMPLES[title].description if title in EXAMPLES else data.name
        self._data_note.write('<p class="note">{}<br><b>{}</b></p>', about, size)


def _choices(names: Iterable[str]) -> Any:
    options = {name.title(): name for name in names}
    return pmui.RadioButtonGroup(
        options=options, size="small", sx={"& button": {"flex": 1}}, **_WIDE
    )
