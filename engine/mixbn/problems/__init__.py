"""What a run is about: the data and settings, the posterior that they define, and its tasks."""
