"""The Data tab and its sections."""
