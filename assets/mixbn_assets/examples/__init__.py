"""Simulated data sets that ship with mixbn, each with its true network."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Example:
    path: Path
    description: str
    simulation: dict[str, Any]
    """The options of `mixbn.simulate` that made it."""
    reading: dict[str, Any] = field(default_factory=dict)
    preset: str = ""
    """The one of `mixbn.PRESETS` that it comes with."""

    @property
    def truth_path(self) -> Path:
        return self.path.with_suffix(".truth.csv")


_FOLDER = Path(__file__).parent
_COHORT_ITEMS = [
    "Sad",
    "Hopeless",
    "Guilty",
    "Worthless",
    "Empty",
    "Tearful",
    "Little pleasure in usual activities",
    "Lonely",
    "Withdrawn",
    "Feeling like a burden to others",
    "Anxious",
    "Worried",
    "Panicky",
    "Tense",
    "Restless",
    "Easily startled",
    "Avoiding places or people",
    "Afraid that something bad will happen",
    "Irritable",
    "Angry",
    "Impulsive",
    "Stressed",
    "Overwhelmed",
    "Tired",
    "Slowed down",
    "Unmotivated",
    "Poor appetite",
    "Headache",
    "Dizzy",
    "Racing heart",
    "Trouble concentrating",
    "Forgetful",
    "Indecisive",
    "Going over the same thoughts",
    "Suspicious",
    "Feeling watched or talked about",
    "Sensitive to noise",
    "Things feel unreal",
]

EXAMPLES = {
    "Simulated patient": Example(
        _FOLDER / "simulated_patient.csv",
        "A simulated patient who rates 10 feelings from 1 to 7, five times a day for six weeks, "
        "and misses some beeps.",
        {"network": "symptoms", "days": 42, "beeps": 5, "missed": 0.1, "likert": 7, "seed": 1},
    ),
    "Simulated cohort": Example(
        _FOLDER / "simulated_cohort.csv",
        "40 simulated people in four groups who rate 38 symptoms, linked at random, "
        "five times a day for 16 days.",
        {
            "network": "random",
            "items": len(_COHORT_ITEMS),
            "names": _COHORT_ITEMS,
            "density": 0.09,
            "groups": 4,
            "people": 10,
            "days": 16,
            "beeps": 5,
            "missed": 0.12,
            "likert": 7,
            "seed": 1,
        },
        reading={"group": "group"},
    ),
    "Simulated RAF pathway": Example(
        _FOLDER / "simulated_raf.csv",
        "200 simulated rows from the 11 proteins of the RAF pathway, "
        "with half of its 20 edges lagged.",
        {"network": "raf", "mode": "mixed", "rows": 200, "seed": 7},
    ),
    "Simulated genes": Example(
        _FOLDER / "simulated_genes.csv",
        "40 simulated genes, linked at random, at 100 time points. It comes with the settings "
        "for genes.",
        {
            "network": "random",
            "mode": "dynamic",
            "items": 40,
            "names": [f"gene{number:02}" for number in range(1, 41)],
            "density": 0.07,
            "rows": 100,
            "seed": 1,
        },
        preset="ingham",
    ),
}
