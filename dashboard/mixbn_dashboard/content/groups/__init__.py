"""The topics of a run on groups."""
