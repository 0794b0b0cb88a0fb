"""Findings that compare groups."""
