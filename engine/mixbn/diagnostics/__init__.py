"""R-hat, effective sample size, and what counts as converged."""
