"""What a typed cell means: a number in any common spelling, a word, or no answer."""

import math
import re
import unicodedata
from collections.abc import Iterable

import pandas as pd

from mixbn.errors import UnsettledError

# Not here are "None", the lowest answer of many severity scales, and "Nat", who may be a person.
MISSING_WORDS = frozenset(
    {"", ".", "-", "--", "–", "—", "?", "na", "n/a", "n.a.", "nan", "null", "<na>"}
    | {"missing", "skipped", "not answered", "no answer", "no response", "not applicable"}
    | {"don't know", "refused", "<no-response>", "<not-shown>", "no_answer", "not_displayed"}
    | {"#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
)
_SPELLING = re.compile(r"([-+]?)([\d.,' ]*\d[.,]?)(e[-+]?\d+)?(-?) ?%?")
_LABELLED = re.compile(r"(-?\d{1,3})(?: ?[=:(]| -|\.? ) ?[^\W\d]\D+")
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
_INVISIBLE = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\ufeff\u200b]")
_SPACED = re.compile(r"(?<=\d)[ '](?=\d{3}(?!\d))")


def tidy(cell: object) -> str:
    """A cell as text, without the differences that nobody can see."""
    if isinstance(cell, float):
        return "" if math.isnan(cell) else str(int(cell) if cell.is_integer() else cell)
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if (text := str(cell)).isascii() and text.isalnum():
        return text
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).split())


def word(cell: object) -> str:
    """A cell as it is compared with others; empty if it says that there is no answer."""
    text = tidy(cell).casefold()
    return "" if text in MISSING_WORDS else text.rstrip(".")


def number(text: str, decimal: str | None = ".") -> float:
    """The value of a `word`, or NaN. `decimal` settles 1,234 and 1.234, and nothing else."""
    text = text.replace("−", "-")
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    if labelled := _LABELLED.fullmatch(text):
        return float(labelled[1])
    if not (match := _SPELLING.fullmatch(text)):
        return math.inf if text.lstrip("+-") in ("inf", "infinity") else math.nan
    digits = _SPACED.sub("", match[2])
    mark = _own_mark(digits) or decimal
    if mark is None and "," in digits:
        raise which_mark(text)
    whole, _, fraction = digits.partition(mark or ".")
    grouping = "." if mark == "," else ","
    if _GROUPED[grouping].fullmatch(whole):
        whole = whole.replace(grouping, "")
    try:
        return float(f"{match[1] or match[4]}{whole}.{fraction}{match[3] or ''}")
    except ValueError:
        return math.nan


def which_mark(text: str) -> UnsettledError:
    message = f"'{text}' may be a decimal or a number in thousands. Choose the decimal mark."
    return UnsettledError(message, option="decimal", choices=["point", "comma"])


def is_number(text: str) -> bool:
    return text.isdecimal() or not math.isnan(number(text))


def decimal_mark(words: Iterable[str]) -> str | None:
    """The mark that most of these cells show beyond doubt, if any does."""
    matches = (
        _SPELLING.fullmatch(text) for text in words if not text.isdecimal() and is_number(text)
    )
    marks = [mark for match in matches if match and (mark := _own_mark(match[2]))]
    return max(".,", key=marks.count) if marks else None


def _own_mark(digits: str) -> str | None:
    """The decimal mark that a number shows by its shape alone."""
    marks = [character for character in digits if character in ".,"]
    if not marks:
        return None
    if _GROUPED[marks[0]].fullmatch(digits):
        return None if len(marks) == 1 else ".,".replace(marks[0], "")
    return marks[-1]
