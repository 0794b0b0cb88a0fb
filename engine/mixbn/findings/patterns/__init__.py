"""What the preparation took out, as findings: rhythms and changes of level."""
