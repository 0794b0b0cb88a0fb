"""What users hold: a run at one moment, which can explain, export and save itself."""
