"""Settings, and the posterior over graphs that they define."""
