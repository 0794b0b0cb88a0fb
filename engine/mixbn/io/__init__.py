"""From bytes to a table: formats, headers, cells and dates."""
