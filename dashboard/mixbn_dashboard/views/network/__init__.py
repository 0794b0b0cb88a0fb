"""The Network tab and its sections."""
