"""The steps of the preparation, each fitted to some rows and applied to any."""
