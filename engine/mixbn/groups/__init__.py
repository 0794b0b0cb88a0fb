"""A network for each group: coupled through a hypernetwork, or separate."""
