"""What sampled graphs say, and simulated data to try them on."""
