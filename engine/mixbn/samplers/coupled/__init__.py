"""Samplers of groups whose graphs are coupled through a hypernetwork."""
