"""The Groups tab and its sections."""
