"""The Network tab and its parts."""
