"""The Groups tab and its parts."""
