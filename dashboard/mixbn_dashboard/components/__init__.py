"""Widgets and layout that know no tab, with their JavaScript."""
