"""Figures of a finished run. Each is laid out once, for the page, the report and files alike."""
