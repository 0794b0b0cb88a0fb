"""The page, and a module or folder for each of its tabs."""
