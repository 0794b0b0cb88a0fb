"""Graphs as arrays, with no data or model: the DAG, its CPDAG and the index of edges."""
