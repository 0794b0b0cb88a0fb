"""From a diary to the statistics that a network is fitted to."""
