"""What every lesson has, and the player that keeps one page's place in it."""

import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, ClassVar, Literal, NamedTuple
from weakref import WeakSet

from mixbn_dashboard.views.learn.stage import Stage

Work = tuple[Callable[..., Any], *tuple[Any, ...]]
"""A function and its arguments. Equal work gives an equal outcome, which nobody changes."""
FIRST_SEED = 2
_SEEDS = 10_000
_SECONDS_A_PLAYER = 0.025
"""Between one page's frames, for each page that plays: a whole class gets fewer frames each."""
_LONGEST_GAP = 1.0
_POOL = ThreadPoolExecutor(2, "mixbn-lesson")
_playing: "WeakSet[Player]" = WeakSet()
_shared: dict[Work, Any] = {}
"""Outcomes for the first seed, with which a whole class starts. The controls allow only so many."""


class Takeaway(NamedTuple):
    tone: Literal["busy", "good", "warning", "failed"]
    words: str


class Lesson(ABC):
    key: ClassVar[str]
    """Of its text."""
    rows: ClassVar[Sequence[tuple[str, float]]]
    """For `Stage.arrange`."""
    labels: ClassVar[Sequence[str]]
    """One for each position of the control."""
    control: ClassVar[Literal["buttons", "slider", "timeline"]]
    """A timeline is a slider whose position is the frame."""
    first_position: ClassVar[int] = 0
    frames: ClassVar[int] = 1
    stepwise: ClassVar[bool] = False
    """Whether it waits for Step or Play."""
    has_data: ClassVar[bool] = True

    def __init__(self) -> None:
        self.position, self.frame = self.first_position, 0

    @property
    def frames_a_second(self) -> float:
        return 6

    @abstractmethod
    def work(self, seed: int) -> Work: ...

    def move(self, position: int) -> None:
        self.position = position

    def position_at(self, step: float) -> int:
        """The control's position for the stage's line, when that is dragged to this step."""
        return self.position

    def edit(self, key: str) -> None:  # noqa: B027 (most lessons have nothing to click)
        """Answer a click on one of its pictures."""

    def set_up(self, stage: Stage, outcome: Any) -> None:  # noqa: B027
        """Draw what is the same in every frame."""

    @abstractmethod
    def draw(self, stage: Stage, outcome: Any) -> Takeaway: ...


def outcome_of(work: Work, seed: int) -> Any:
    function, *arguments = work
    if seed != FIRST_SEED:
        return function(*arguments)
    if work not in _shared:
        _shared[work] = function(*arguments)
    return _shared[work]


class Player:
    """It computes and plays only while the page asks for frames."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.seed, self.playing = lesson, FIRST_SEED, False
        self._work: Work | None = None
        self._future: Future[Any] | None = None
        self._moved_at = 0.0

    def press(self, key: str) -> None:
        lesson, (action, _, value) = self.lesson, key.partition("=")
        if action == "move" and int(value) in range(len(lesson.labels)):
            lesson.move(int(value))
            if lesson.control == "timeline":
                self._go_to(int(value), play=False)
        elif action == "play":
            ended = lesson.frame == lesson.frames - 1
            self._go_to(0 if ended else lesson.frame, play=not self.playing)
        elif action == "step":
            self._go_to(lesson.frame + 1, play=False)
        elif action == "reset":
            self._go_to(0, play=False)
        elif action == "seed":
            self.seed = (self.seed + secrets.randbelow(_SEEDS - 1) + 1) % _SEEDS
        elif action == "edit":
            lesson.edit(value)

    def outcome(self) -> Any:
        """None until it is ready, and an exception if the work failed."""
        if (work := self.lesson.work(self.seed)) != self._work or not self._future:
            self.leave()
            # What takes no time must not queue behind other pages' sampling.
            if work in _shared or not self.lesson.has_data:
                self._future = Future()
                self._future.set_result(outcome_of(work, FIRST_SEED))
            else:
                self._future = _POOL.submit(outcome_of, work, self.seed)
            self._work = work
            self._go_to(0, play=not self.lesson.stepwise)
        if not self._future.done():
            self._moved_at = time.monotonic()
            return None
        return self._future.exception() or self._future.result()

    def advance(self) -> None:
        """Move on by the time that has passed."""
        passed, period = time.monotonic() - self._moved_at, 1 / self.lesson.frames_a_second
        if self.playing and passed >= max(period, _SECONDS_A_PLAYER * len(_playing)):
            frames, spare = divmod(min(passed, _LONGEST_GAP + period), period)
            self._go_to(self.lesson.frame + int(frames), play=True)
            self._moved_at -= spare

    def leave(self) -> None:
        """Pause, and withdraw work that has not begun."""
        self._go_to(self.lesson.frame, play=False)
        if self._future and self._future.cancel():
            self._future = None

    def _go_to(self, frame: int, play: bool) -> None:
        lesson = self.lesson
        lesson.frame = min(frame, lesson.frames - 1)
        if lesson.control == "timeline":
            lesson.position = lesson.frame
        self.playing, self._moved_at = play and lesson.frame < lesson.frames - 1, time.monotonic()
        (_playing.add if self.playing else _playing.discard)(self)
