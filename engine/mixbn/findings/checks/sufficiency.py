"""The second verdict: could data of this size show a link, if there were one?"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from mixbn.arrays import Floats
from mixbn.diary.diary import Diary
from mixbn.findings.checks.power import WEIGHTS, designs_of, power
from mixbn.findings.inputs import item_count, mode_of, require_one_network
from mixbn.findings.links import MODERATE, STRONG, links
from mixbn.findings.reruns import Progress, report
from mixbn.results.single import Result
from mixbn.wording import counted

_SIMULATED_POWER = 0.9
"""Full fits, where other items compete, then find about 4 links in 5."""
_MULTIPLES = (1, 1.25, 1.5, 2, 2.5, 3, 4, 6, 8, 12, 16, 32)
_COLUMNS = ["kind", "multiple", "observations", "more_days", "findable"]
_COUPLED = "That is from this group's own data: links that the others share are found sooner."
_LEVELS = {
    "ample": (MODERATE / 2, "Enough data to find weak links"),
    "enough": (MODERATE, "Enough data to find moderate links"),
    "some": (STRONG, "Enough data to find strong links, but weaker ones may be missed"),
    "little": (math.inf, "The data show little: only very strong links are likely to be found"),
}


class Sufficiency(NamedTuple):
    headline: str
    detail: str
    level: str
    """"little", "some", "enough" or "ample": `findable` is above 0.4, 0.2, 0.1, or none of them."""
    findable: float
    """The least weight that is found 4 times in 5, for the harder kind of link. NaN if none is."""
    table: pd.DataFrame
    """What more data would do: kind ("same time" or "lagged"), multiple (1 is now), observations,
    more_days (for each person; NaN if the data have no days) and findable."""
    curve: pd.DataFrame
    """At the present size: kind, weight, and power (the share of simulated studies that call such
    a link present; full fits find fewer, most of all of lagged links in a short diary)."""
    by_chance: float
    """How many of the present links between items are expected to be false."""


def sufficiency(result: Result, progress: Progress = None) -> Sufficiency:
    """Simulate studies with the result's usable observations, persistence and priors."""
    require_one_network(result)
    days, count = _days(result.data), _count(result)
    designs, rows, curves = designs_of(result), [], []
    for index, multiple in enumerate(_MULTIPLES):
        report(progress, index / len(_MULTIPLES))
        for kind, design in designs.items():
            shares = power(design._replace(size=design.size * multiple))
            more_days = np.ceil(days * (multiple - 1))
            rows.append((kind, multiple, round(count * multiple), more_days, _findable(shares)))
            if multiple == 1:
                curves.append(pd.DataFrame({"kind": kind, "weight": WEIGHTS, "power": shares}))
    table = pd.DataFrame(rows, columns=_COLUMNS)
    sizes = table.drop(columns="kind").fillna({"findable": math.inf}).groupby("multiple").max()
    findable = float(sizes["findable"].iloc[0])
    level = next(name for name, (most, _) in _LEVELS.items() if findable <= most)
    shown = links(result).query("evidence == 'present' and kind != 'self-loop'")
    by_chance = float(np.sum(1 - shown["probability"]))
    coupled = _COUPLED * result.problem.is_coupled_group
    detail = " ".join(filter(None, [_now(result, findable), _with_more(result, sizes), coupled]))
    report(progress, 1.0)
    findable = findable if findable < math.inf else math.nan
    curve = pd.concat(curves).dropna().reset_index(drop=True)
    return Sufficiency(_LEVELS[level][1], detail, level, findable, table, curve, by_chance)


def _count(result: Result) -> int:
    """The observations, with or without gaps."""
    return max(result.observations.count, len(result.observations.rows.whole))


def _days(data: Diary) -> float:
    """How many days the typical series spans, or NaN if the data do not tell."""
    timeline = data.timeline
    if data.roles.day is None and data.answers.index.get_level_values("time").dtype.kind != "M":
        return math.nan
    clock = pd.Series(timeline.clock).groupby(timeline.series)
    return float(np.median(np.floor(clock.max() - clock.min()) + 1))


def _findable(shares: Floats) -> float:
    enough = np.flatnonzero(shares >= _SIMULATED_POWER)
    return float(WEIGHTS[enough[0]]) if len(enough) else math.nan


def _now(result: Result, findable: float) -> str:
    count = _count(result)
    rows = counted(count, "answered prompt")
    if mode_of(result).lagged:
        rows = f"{counted(count, 'pair')} of prompts answered in a row (lag pairs)"
    if partial := count - result.observations.count:
        rows += f", {'all' if partial == count else f'{partial:,}'} of them with gaps"
    size = f"With {item_count(result)} items and {rows}"
    if findable == math.inf:
        return f"{size}, not even the strongest link would be found 4 times in 5."
    return (
        f"{size}, a link needs a strength (weight) of about {findable:g} to be found 4 times in 5; "
        f"{MODERATE:g} is moderate and {STRONG:g} is strong. Weaker links are often missed, so a "
        "link that does not show may still exist."
    )


def _with_more(result: Result, sizes: pd.DataFrame) -> str:
    """The least further data that reach the next level."""
    now = sizes.iloc[0]
    goal = max((most for most, _ in _LEVELS.values() if most < now["findable"]), default=None)
    if goal is None:
        return ""
    reached = sizes[sizes["findable"] <= goal]
    if reached.empty:
        return f"Even {_MULTIPLES[-1]} times as much data would not find a strength of {goal:g}."
    then = reached.iloc[0]
    further = int(then["observations"] - now["observations"])
    more = counted(further, "more pair" if mode_of(result).lagged else "more prompt")
    if not math.isnan(then["more_days"]):
        more = f"{counted(int(then['more_days']), 'more day')}, answered as often as so far,"
    return f"About {more} would bring a strength of {goal:g} within reach."
