"""The Learn tab. It belongs to its page, and knows no workspace and so no one's data."""

from collections import deque
from typing import Any

import panel as pn

import mixbn
from mixbn_assets.texts import LESSONS
from mixbn_dashboard.markup import explained
from mixbn_dashboard.views.learn import chains, controls, models, one_step
from mixbn_dashboard.views.learn.lesson import FIRST_SEED, Lesson, Player, Takeaway, outcome_of
from mixbn_dashboard.views.learn.stage import Stage, canvas, grid, placed, text_pane
from mixbn_dashboard.workspace.jobs import in_words

COURSE: tuple[type[Lesson], ...] = (one_step.OneStepLesson, *chains.LESSONS, *models.LESSONS)
_TYPE = {False: (14, "clamp(14px, min(1.25vw, 2.25vh), 19px)"), True: (19, "min(1.56vw, 2.78vh)")}
"""By projector mode: the size of type in plots, and elsewhere."""
_GRID = {
    "display": "grid",
    "gap": "8px 18px",
    "grid-template": '"menu menu" auto "story stage" minmax(0, 1fr) "controls stage" auto '
    '"takeaway takeaway" auto / calc(20 * var(--type)) minmax(0, 1fr)',
    "min-height": "540px",
    "padding": "4px 12px 8px",
}
_WAITING = Takeaway("busy", "Simulating and sampling…")
_COMPILING = Takeaway(
    "busy", "Compiling the samplers. That takes some seconds, once on a computer."
)


def lesson_number(text: str) -> int:
    """The lesson that an address asks for: 0 if none, and the first if there is no such lesson."""
    numbers = {str(number): number for number in range(1, len(COURSE) + 1)}
    return numbers.get(text, 1) if text else 0


def precompute_lessons() -> None:
    """Work out each lesson's opening, which also compiles all that it needs."""
    for lesson in COURSE:
        outcome_of(lesson().work(FIRST_SEED), FIRST_SEED)


class LearnTab:
    def __init__(self, number: int, projector: bool = False, in_a_hurry: bool = False) -> None:
        """In a hurry, the plots that lesson 1 does not need wait until another lesson opens."""
        # Clicks may come on any thread, so they wait here for the next frame.
        self._keys: deque[str] = deque()
        self._stage = Stage(self.press)
        if not in_a_hurry:
            self._stage.complete()
        self._stage.line.on_change("location", self._drag_line)
        self._menu, self._controls = (canvas(area, self.press) for area in ("menu", "controls"))
        self._story = text_pane(styles=placed("story", overflow="auto"))
        self._takeaway = text_pane(styles=placed("takeaway"))
        self._grid = grid(
            self._menu, self._story, self._controls, self._stage.layout, self._takeaway
        )
        # The grid's own display style would overrule `visible`.
        self.layout = pn.Column(self._grid, sizing_mode="stretch_both")
        self._projector = projector
        self._outcome: Any = None
        self._drawn: object = None
        self._open(number)
        self._set_type()

    @property
    def link(self) -> str:
        return f"?lesson={self._number}"

    @property
    def query(self) -> str:
        """The link, and what a reload must not lose."""
        return self.link + "&projector=1" * self._projector

    def press(self, key: str) -> None:
        self._keys.append(key)

    def leave(self) -> None:
        self._player.leave()

    def refresh(self) -> None:
        while self._keys:
            self._answer(self._keys.popleft())
        if self._number > 1:
            self._stage.complete()
        player, lesson = self._player, self._player.lesson
        if (outcome := player.outcome()) is not None:
            player.advance()
        is_new = outcome is not self._outcome
        state = lesson, lesson.position, lesson.frame, player.playing, player.seed, self._projector
        if is_new or state != self._drawn:
            self._outcome, self._drawn = outcome, state
            keys = [each.key for each in COURSE]
            self._menu.display(controls.menu(keys, self._number, self.link, self._projector))
            self._controls.display(controls.controls(player))
            tone, words = self._draw(outcome, is_new)
            template = '<div class="takeaway {}" role="note"><span>{}</span></div>'
            self._takeaway.write(template, tone, explained(words))

    def _draw(self, outcome: Any, is_new: bool) -> Takeaway:
        lesson, stage = self._player.lesson, self._stage
        if isinstance(outcome, Exception):
            return Takeaway("failed", in_words(outcome))
        stage.layout.css_classes = ["stale"] if outcome is None else []
        if outcome is None:
            return _WAITING if mixbn.is_compiled() else _COMPILING
        if is_new:
            stage.arrange(lesson.rows)
            lesson.set_up(stage, outcome)
        return lesson.draw(stage, outcome)

    def _answer(self, key: str) -> None:
        action, _, value = key.partition("=")
        if action in ("lesson", "turn"):
            number = int(value) + self._number * (action == "turn")
            if 1 <= number <= len(COURSE):
                self._player.leave()
                self._open(number)
        elif action == "projector":
            self._projector = not self._projector
            self._set_type()
        else:
            self._player.press(key)

    def _open(self, number: int) -> None:
        self._number, self._player, self._outcome = number, Player(COURSE[number - 1]()), None
        text = LESSONS[self._player.lesson.key]
        template = '<h1>{}</h1><p class="story">{}</p><p class="task">{}</p>'
        self._story.write(template, text.title, explained(text.story), explained(text.task))

    def _set_type(self) -> None:
        in_plots, elsewhere = _TYPE[self._projector]
        self._stage.enlarge(in_plots)
        self._grid.styles = _GRID | {"--type": elsewhere}

    def _drag_line(self, _name: str, _old: float, step: float) -> None:
        lesson = self._player.lesson
        if (position := lesson.position_at(step)) != lesson.position:
            self.press(f"move={position}")
