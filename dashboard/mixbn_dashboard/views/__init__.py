"""One viewer for each tab or panel."""
