"""What a result says, how far to trust it, and forms to keep it in."""
