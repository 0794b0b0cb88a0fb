"""The Learn tab: eight lessons on one stage."""
