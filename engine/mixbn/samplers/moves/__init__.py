"""Moves on one DAG: Gibbs scans of parents, and edge reversals."""
