"""What the lessons show. Each is a small, bounded computation on data simulated from a seed."""

from mixbn.teaching.bench import Arrows as Arrows
from mixbn.teaching.chains import BurnIn as BurnIn
from mixbn.teaching.chains import Closing as Closing
from mixbn.teaching.chains import Modes as Modes
from mixbn.teaching.chains import Race as Race
from mixbn.teaching.chains import burn_in as burn_in
from mixbn.teaching.chains import closing as closing
from mixbn.teaching.chains import modes as modes
from mixbn.teaching.chains import race as race
from mixbn.teaching.equivalence import Sketch as Sketch
from mixbn.teaching.fits import Fitted as Fitted
from mixbn.teaching.fits import fit_days as fit_days
from mixbn.teaching.fits import fit_mode as fit_mode
from mixbn.teaching.steps import STEPS as STEPS
from mixbn.teaching.steps import Step as Step
from mixbn.teaching.steps import Walk as Walk
from mixbn.teaching.steps import walk as walk
