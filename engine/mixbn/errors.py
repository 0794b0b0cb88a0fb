"""The errors that mixbn raises on purpose."""

from collections.abc import Iterable

from mixbn.notes import Code


class InputError(ValueError):
    """A file or setting that cannot be used. The message names the cause, in the user's words."""

    def __init__(self, message: str, *, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option
        """The option that would settle it, if there is one."""
        self.code: Code | None = None


class UnsettledError(InputError):
    """The file can be read once `option` is set. A page has here what it needs to ask for it."""

    def __init__(self, message: str, *, option: str, choices: Iterable[str] = ()) -> None:
        super().__init__(message, option=option)
        self.choices = tuple(choices)
        """Values to offer for the option; the columns, if it is a role."""
        self.columns: tuple[str, ...] = ()
        """The file's columns, if it got as far as having any."""
        self.sheets: tuple[str, ...] = ()


class RunError(RuntimeError):
    """A chain failed. The run's snapshot still holds the draws made before that."""
