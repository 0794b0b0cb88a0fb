"""What every lesson has: one control, something to compute, and frames to draw from it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Literal, NamedTuple

from mixbn_dashboard.views.learn.stage import Stage

Work = tuple[Callable[..., Any], *tuple[Any, ...]]
"""A function and its arguments. Equal work gives an equal outcome, which nobody changes."""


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
