"""What the tabs of findings share: their parts, their sub-tabs and their downloads."""
