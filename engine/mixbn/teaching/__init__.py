"""What the lessons show. Each is a small, bounded computation on data simulated from a seed."""

from mixbn.teaching.bench import Arrows
from mixbn.teaching.chains import BurnIn, Closing, Modes, burn_in, closing, modes
from mixbn.teaching.equivalence import Sketch
from mixbn.teaching.fits import Fitted, fit_days, fit_mode
from mixbn.teaching.racing import Race, race
from mixbn.teaching.steps import STEPS, Step, Walk, walk

__all__ = [
    "STEPS",
    "Arrows",
    "BurnIn",
    "Closing",
    "Fitted",
    "Modes",
    "Race",
    "Sketch",
    "Step",
    "Walk",
    "burn_in",
    "closing",
    "fit_days",
    "fit_mode",
    "modes",
    "race",
    "walk",
]
