"""From files to the observations that a network is fitted to."""
