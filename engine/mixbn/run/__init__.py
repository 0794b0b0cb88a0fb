"""Chains in background threads, their convergence and their results."""
