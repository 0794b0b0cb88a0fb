"""One module for each command: `add_arguments` declares it and `run` carries it out."""
