"""The markup of the lessons' menu and controls. Each sends its `data-key`."""

from collections.abc import Sequence

from mixbn_assets.texts import LESSONS
from mixbn_dashboard.markup import Html, bold, div, fill, joined
from mixbn_dashboard.views.learn.lesson import Player

_SLIDER = """<div><div class="line"><span>{0}</span><output>{1}</output></div>
<input type="range" data-key="move" aria-label="{0}" aria-valuetext="{1}" max="{2}" value="{3}"
 data-labels="{4}"></div>"""


def menu(keys: Sequence[str], number: int, query: str, projector: bool) -> Html:
    lessons = (
        _button(f"lesson={at}", bold(at) + LESSONS[key].short_title, aria_current=at == number)
        for at, key in enumerate(keys, 1)
    )
    back, on = [
        _button(f"turn={by}", sign, aria_label=name, aria_keyshortcuts=by_key, disabled=at_end)
        for by, sign, name, by_key, at_end in (
            (-1, "←", "Previous lesson", "ArrowLeft PageUp", number == 1),
            (1, "→", "Next lesson", "ArrowRight PageDown", number == len(keys)),
        )
    ]
    link = fill('<button class="tool" data-link="{}">Copy link</button>', query)
    large = _button("projector", "Projector", "tool", aria_pressed=projector)
    return fill('<nav aria-label="Lessons">{}</nav>', joined([back, *lessons, on, link, large]))


def controls(player: Player) -> Html:
    lesson = player.lesson
    name, labels, at = LESSONS[lesson.key].control, lesson.labels, lesson.position
    if lesson.control == "buttons":
        choices = joined(
            _button(f"move={position}", label, aria_pressed=position == at)
            for position, label in enumerate(labels)
        )
        control = fill('<div>{}<div class="choices">{}</div></div>', name, choices)
    else:
        control = fill(_SLIDER, name, labels[at], len(labels) - 1, at, "|".join(labels))
    ended = lesson.frame == lesson.frames - 1
    play = "Pause" if player.playing else "Replay" if ended else "Play"
    buttons = [
        _button("step", "Step", "main", disabled=ended) * lesson.stepwise,
        _button("play", play) * (lesson.frames > 1),
        _button("reset", "Reset") * lesson.stepwise,
        _button("seed", "New data", title=f"Simulated with seed {player.seed}") * lesson.has_data,
    ]
    return div("controls", control, div("transport", *buttons) * any(buttons))


def _button(key: str, label: str, look: str = "", disabled: bool = False, **more: object) -> Html:
    values = {name: str(v).lower() if isinstance(v, bool) else v for name, v in more.items()}
    marks = joined(fill(' {}="{}"', name.replace("_", "-"), v) for name, v in values.items())
    marks += " disabled" * disabled
    return fill('<button data-key="{}" class="{}"{}>{}</button>', key, look, marks, label)
