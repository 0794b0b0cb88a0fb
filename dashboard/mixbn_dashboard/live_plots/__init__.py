"""Bokeh plots that are made once, and then updated from arrays."""
