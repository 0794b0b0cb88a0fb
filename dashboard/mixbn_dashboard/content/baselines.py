"""The rhythms and changes that the preparation took out."""

import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import mixbn
from mixbn_dashboard.arrays import Floats
from mixbn_dashboard.content import networks, rows, tables
from mixbn_dashboard.content.networks import WholeResult
from mixbn_dashboard.figures import charts
from mixbn_dashboard.figures.scene import Label, Line, Scene, Shape, caption, dot
from mixbn_dashboard.figures.svg import to_svg
from mixbn_dashboard.look import CHAIN_COLOURS, MUTED, shorten, text_width
from mixbn_dashboard.markup import Html, div, fill, note, notes

_ABOUT = "These were taken out before the network was fitted, so that they do not pass for links."
_OF_ALL_GROUPS = " They are those of all groups together."
_PATTERNS_AT_FIRST, _MOST_DOTS = 3, 14
_PROFILE_SIZE = 340, 150


def find(result: WholeResult) -> mixbn.Baselines:
    """In the form that `patterns` takes. It is slow on large data."""
    return mixbn.baselines(tables.with_marked_names(result))


def patterns(result: WholeResult, found: mixbn.Baselines, live: bool = False) -> Html:
    """Each one in words above its plot, and then the notes. The page folds away all but a few."""
    tile = partial(fill, "<figure><p>{}</p>{}</figure>")
    tiles = [
        tile(tables.bold_names(pattern.sentence), to_svg(profile(result, pattern), live))
        for pattern in found.patterns
    ]
    if not tiles:
        return notes(found.notes)
    shown = div("patterns", *tiles[: _PATTERNS_AT_FIRST if live else None])
    if live and (rest := tiles[_PATTERNS_AT_FIRST:]):
        folded = "<details><summary>{} more</summary>{}</details>"
        shown += fill(folded, len(rest), div("patterns", *rest))
    return note(_ABOUT + _OF_ALL_GROUPS * bool(result.data.groups)) + shown + notes(found.notes)


def profile(result: WholeResult, pattern: mixbn.Pattern) -> Scene:
    """The mean answers behind a pattern. Each line ends at its item's name."""
    width, height = _PROFILE_SIZE
    table, foot, title = pattern.profile, height - 26, "Mean answer"
    title += ", transformed" * (result.settings.transform != "none")
    # Items at very different levels would flatten each other's lines.
    if np.ptp(table.mean()) > (table.max() - table.min()).max():
        table, title = table - table.mean(), f"{title}, less the item's own average"
    names = shorten(networks.labels(result, table.columns), 14)
    y = charts.Scale(table, foot, 22, 4)
    left = 10 + max(text_width(text, 11) for _, text in y.marks())
    right = width - 12 - max(text_width(name, 11) for name in names)
    places, marks = _along(result.data, table.index)
    x = partial(np.interp, xp=(places[0], places[-1]), fp=(left + 4, right))
    parts: list[Shape] = [caption(0, 7, title), *charts.rules(y, left, right)]
    room = max(text_width(text, 11) for _, text in marks) + 8
    for at, text in marks[:: int(np.ceil(room * (len(marks) - 1) / (right - left))) or 1]:
        parts.append(Line([(x(at), foot), (x(at), foot + 4)], MUTED))
        parts.append(caption(max(x(at), text_width(text, 11) / 2), foot + 14, text, centred=True))
    lines = [np.column_stack([x(places), y(table[item])])[table[item].notna()] for item in table]
    heights = _apart(np.array([line[-1, 1] for line in lines]), foot)
    for name, line, level, colour in zip(names, lines, heights, CHAIN_COLOURS, strict=False):
        # A long diary has a point for each prompt, of which only the corners matter.
        steps = np.diff(line[:, 1], prepend=np.nan, append=np.nan) != 0
        parts.append(Line(line[steps[:-1] | steps[1:]], colour, 2))
        parts += [dot(at, up, 2.5, colour) for at, up in line if len(line) <= _MOST_DOTS]
        parts.append(Line([line[-1], (right + 8, level)], colour))
        parts.append(Label(right + 10, level, name, 11))
    return Scene(f"Mean answers: {pattern.kind}", width, height, parts)


def _along(data: mixbn.Diary, index: "pd.Index[Any]") -> tuple[Floats, list[tuple[float, str]]]:
    """Where a profile's rows lie, and some labelled places among them."""
    if pd.api.types.is_string_dtype(index):
        labels = (re.sub(r"^(\d+ \w{3})\w*$", r"\1", label) for label in index)  # 12 March: 12 Mar
        return np.arange(len(index), dtype=float), list(enumerate(labels))
    times, title = rows.time_axis(data, index)
    if isinstance(times, pd.DatetimeIndex):
        start = times[0].normalize()
        days = ((times - start) / pd.Timedelta(days=1)).to_numpy()
        dates = ((at, start + pd.Timedelta(days=at)) for at in _round_places(days))
        return days, [(at, f"{date.day} {date.month_name()[:3]}") for at, date in dates]
    places = times.to_numpy(float)
    return places, [(at, f"{title.lower()} {at:,.8g}") for at in _round_places(places)]


def _round_places(places: Floats) -> list[float]:
    ticks = charts.round_ticks(places[0], places[-1], 12)
    return [at for at in ticks if places[0] <= at <= places[-1] and not at % 1] or [places[0]]


def _apart(heights: Floats, lowest: float) -> Floats:
    """Labels near these heights, a line of text apart."""
    ranks = heights.argsort().argsort()
    gaps = 12 * np.arange(len(heights))
    pushed = np.maximum.accumulate(np.sort(heights) - gaps).clip(max=lowest - gaps[-1])
    return np.asarray((pushed + gaps)[ranks])
