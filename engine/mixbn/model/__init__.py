"""The scores and priors, and the posterior over graphs that they define."""
