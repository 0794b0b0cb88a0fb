"""The web server, and what guards it."""
