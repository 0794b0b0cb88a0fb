"""Parallel tempering, and the pilot chains that show when it is needed."""
