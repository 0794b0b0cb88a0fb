"""Data from a known linear Gaussian network, as plain rows or as a diary."""

import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mixbn.arrays import Floats
from mixbn.errors import InputError
from mixbn.simulation.options import Simulation
from mixbn.simulation.true_networks import TrueNetwork, group_networks

CLOCK = ("id", "group", "day", "beep")
MAX_VALUES = 50_000_000
# Beyond this, an item's own unit noise is lost to rounding in a covariance matrix.
MAX_STANDARD_DEVIATION = 1e6
# Outlasts a shock: the spectral radius is at most 0.9, and 0.9 ** 100 is 3e-5.
BURN_IN_STEPS = 100
# The ends of a Likert scale lie this many standard deviations from its middle.
LIKERT_REACH = 2.25


@dataclass(frozen=True)
class Simulated:
    table: pd.DataFrame
    """The items, after those of the columns id, group, day and beep that apply."""
    truth: pd.DataFrame
    """The true edges: group (empty without groups), from, to, lag and weight."""
    options: Simulation
    """Makes the same data again; the seed is filled in."""

    def save(self, path: str | Path) -> Path:
        """Writes the data to NAME.csv and the truth to NAME.truth.csv, whose path it returns."""
        path = Path(path)
        if path.suffix.lower() != ".csv":
            raise InputError(f"Simulated data are written as CSV, so '{path}' must end in .csv.")
        truth_path = path.with_suffix(".truth.csv")
        path.parent.mkdir(parents=True, exist_ok=True)
        for frame, target in ((self.table, path), (self.truth, truth_path)):
            frame.to_csv(target, index=False, float_format="%.5f", lineterminator="\n")
        return truth_path


def simulate(**options: Any) -> Simulated:
    """Simulates data and their true network. The options are those of `Simulation`."""
    chosen = Simulation(**options)
    _check_options(chosen)
    if chosen.seed is None:
        chosen.seed = secrets.randbits(32)
    # Separate streams: one seed gives one network, whatever the size of the study.
    network_rng, data_rng = np.random.default_rng(chosen.seed).spawn(2)
    networks = group_networks(chosen, network_rng)
    items = networks[0].items
    _check_size(chosen, len(items))
    series = np.concatenate([_series(network, chosen, data_rng) for network in networks])
    table = _clock(chosen).join(_answers(series, items, chosen, data_rng))
    edges = [network.edges() for network in networks]
    truth = pd.concat(edges, keys=_group_names(chosen), names=["group"]).reset_index("group")
    return Simulated(table, truth.reset_index(drop=True), chosen)


def _check_options(options: Simulation) -> None:
    for name in options.changed(unused := options.unused()):
        label = options.declared()[name].label
        raise InputError(f"'{label}' applies only {unused[name]}.", option=name)
    for name in options.names:
        if name in CLOCK or not name.strip():
            raise InputError(f"An item cannot be named '{name}'.", option="names")
    if options.rows_per_person < 2:
        raise InputError("A diary needs at least two beeps in all.", option="days")


def _check_size(options: Simulation, items: int) -> None:
    rows = options.groups * options.people * options.rows_per_person
    if rows * items > MAX_VALUES:
        raise InputError(
            f"{rows:,} rows of {items} items are too many: the limit is {MAX_VALUES:,} values."
        )


def _series(network: TrueNetwork, options: Simulation, rng: np.random.Generator) -> Floats:
    """One group's stationary series with unit noise, indexed [person, time, item]."""
    effects, transition = network.total_effects(), network.transition()
    shape = (options.people, len(network.items))
    state = np.zeros(shape)
    for _ in range(max(BURN_IN_STEPS, len(network.items))):
        state = state @ transition + rng.standard_normal(shape) @ effects
    series = np.tensordot(rng.standard_normal((options.rows_per_person, *shape)), effects, 1)
    for moment in series:
        moment += state @ transition
        state = moment
    if series.std(axis=(0, 1)).max() > MAX_STANDARD_DEVIATION:
        message = "The weights compound until they drown the noise. Choose a sparser network."
        raise InputError(message, option="density")
    return series.swapaxes(0, 1)


def _answers(
    series: Floats, items: list[str], options: Simulation, rng: np.random.Generator
) -> pd.DataFrame:
    """What people report: shifted by personal means, rounded, and now and then missing."""
    if len(series) > 1:
        shifts = rng.normal(0, options.person_spread, (len(series), 1, len(items)))
        series = series + shifts * series.std(axis=(0, 1))
    answers = pd.DataFrame(series.reshape(-1, len(items)), columns=items)
    if options.likert:
        position = ((answers - answers.mean()) / answers.std() / LIKERT_REACH).clip(-1, 1)
        answers = (1 + (position + 1) / 2 * (options.likert - 1)).round().astype("Int64")
    answers.loc[rng.random(len(answers)) < options.missed] = np.nan
    return answers


def _clock(options: Simulation) -> pd.DataFrame:
    people = options.groups * options.people
    person, moment = np.divmod(np.arange(people * options.rows_per_person), options.rows_per_person)
    day, beep = np.divmod(moment, options.beeps)
    ids = np.array([f"P{number + 1:0{len(str(people))}}" for number in range(people)])
    groups = np.array(_group_names(options))
    columns = (ids[person], groups[person // options.people], day + 1, beep + 1)
    applies = [people > 1, options.groups > 1, options.days > 0, options.beeps > 1]
    return pd.DataFrame(dict(zip(CLOCK, columns, strict=True))).loc[:, applies]


def _group_names(options: Simulation) -> list[str]:
    return [f"G{number + 1}" for number in range(options.groups)] if options.groups > 1 else [""]
