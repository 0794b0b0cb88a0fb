"""How far to trust a result, from fitting again or simulating."""
