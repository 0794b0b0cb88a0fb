"""How the data layer speaks: questions that one option settles, and short lists in sentences."""

from collections.abc import Iterable

from mixbn.errors import InputError


class UnsettledError(InputError):
    """The file can be read once `option` is set. A page has here what it needs to ask for it."""

    def __init__(self, message: str, *, option: str, choices: Iterable[str] = ()) -> None:
        super().__init__(message, option=option)
        self.choices = tuple(choices)
        """Values to offer for the option; the columns, if it is a role."""
        self.columns: tuple[str, ...] = ()
        """The file's columns, if it got as far as having any."""
        self.sheets: tuple[str, ...] = ()


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quoted names for a sentence, cut short if there are many."""
    quoted = [f"'{str(name)[:60]}'" for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
