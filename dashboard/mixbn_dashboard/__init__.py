"""The dashboard and the command line, built on mixbn's public API."""
