"""Ways to draw graphs from a target, over plain arrays."""
