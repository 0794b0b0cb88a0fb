"""Nodewise regression: where no edge can close a cycle, each node's parents are a problem apart."""
