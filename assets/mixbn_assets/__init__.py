"""The logo, styles, report template and simulated examples."""

from pathlib import Path

FOLDER = Path(__file__).parent
