"""Data from a known network, and how well a fit recovers it."""
