"""Short lists and counts for sentences."""

from collections.abc import Iterable


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quoted names for a sentence, cut short if there are many."""
    quoted = [f"'{str(name)[:60]}'" for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
