"""The colours, font and labels that the page and all figures share."""

import unicodedata
from collections.abc import Sequence

# From Okabe and Ito's and Paul Tol's colour-blind safe sets; all show on white and on near-black.
BLUE, ORANGE, GREEN, RED = "#2b8cd6", "#e07b00", "#009e73", "#d6453d"
EDGE_COLOURS = {"Same time": BLUE, "Lagged": ORANGE, "Self-loop": GREEN}
NETWORK_COLOURS = {"temporal": ORANGE, "contemporaneous": BLUE, "between": GREEN}
CHAIN_COLOURS = ("#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377", "#999999")
FONT = "Roboto, 'Segoe UI', Helvetica, Arial, sans-serif"
HYPERNETWORK = "#9467bd"
DOUBTFUL = "#cc3399"
GREY = "#8a919c"
INK, MUTED, RULE, PAPER, NODE = "#1c2430", "#5f6875", "#dfe3e8", "#ffffff", "#f1f4f8"
PRIMARY = "var(--mui-palette-primary-main)"
NARROWING = "clamp(6px, 3vw - 26px, 16px)"
"""The padding of a tab, which gives way in a small window."""
PAGE_COLOURS = {
    INK: "var(--mui-palette-text-primary)",
    MUTED: "var(--muted)",
    RULE: "var(--rule)",
    PAPER: "var(--mui-palette-background-paper)",
    NODE: "var(--node)",
}
"""What stands for each neutral colour on the page, whose theme may be dark."""


def sign_colour(weight: float) -> str:
    return "#e0533d" if weight < 0 else BLUE


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def text_width(text: str, size: float) -> float:
    """A generous estimate, as the font is not known until the figure is shown."""
    return size * sum(map(_character_width, text))


def _character_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF" or character in "mwMW@…":
        return 0.95
    return 0.33 if character in " .,'()fijlrtI" else 0.7 if character.isupper() else 0.58


def shorten(names: Sequence[str], longest: int) -> list[str]:
    """Cut the ends off long names, or their middles if only the ends tell them apart."""
    names = [" ".join(name.split()) for name in names]
    for tail in (0, longest // 2):
        labels = [
            f"{name[: longest - 1 - tail].rstrip()}…{name[len(name) - tail :]}"
            if len(name) > longest
            else name
            for name in names
        ]
        if len(set(labels)) == len(names):
            break
    return labels
