"""What every kind of result tells of the problem that it answers."""

from typing import Generic, Protocol, TypeVar

from mixbn.diary.diary import Diary
from mixbn.model.settings import DEFAULT_TOLERANCE, Settings
from mixbn.preprocess.observations import Observations
from mixbn.preprocess.transitions import Transitions

_Seen_co = TypeVar("_Seen_co", Observations, Transitions, covariant=True)


class _Problem(Protocol[_Seen_co]):
    @property
    def data(self) -> Diary: ...
    @property
    def settings(self) -> Settings: ...
    @property
    def observations(self) -> _Seen_co: ...


class Posed(Generic[_Seen_co]):
    problem: _Problem[_Seen_co]

    @property
    def data(self) -> Diary:
        return self.problem.data

    @property
    def settings(self) -> Settings:
        """A copy, which may be changed."""
        return self.problem.settings.replace()

    @property
    def observations(self) -> _Seen_co:
        """Of any groups together."""
        return self.problem.observations

    @property
    def run_key(self) -> object:
        return self.problem

    @property
    def draws_key(self) -> object:
        return getattr(self, "blocks", None) or getattr(self, "runs", None) or vars(self)["chains"]

    @property
    def tolerance(self) -> float:
        return float(self.problem.settings.tolerance or DEFAULT_TOLERANCE)

    @property
    def group(self) -> str:
        return getattr(self.problem, "group", "")

    @property
    def sampler_notes(self) -> tuple[str, ...]:
        sampler = getattr(getattr(self, "runs", [self])[0].problem, "sampler", None)
        return tuple(sampler.notes) if sampler else ()

    @property
    def items(self) -> tuple[str, ...]:
        """In a network solved by target, the targets."""
        seen = self.observations
        return seen.targets if isinstance(seen, Transitions) else seen.items
