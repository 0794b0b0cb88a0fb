"""Ways to draw graphs from a posterior, over plain arrays."""
