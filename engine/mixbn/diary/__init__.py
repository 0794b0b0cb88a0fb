"""From a table to a diary: who answered which items, and when."""
