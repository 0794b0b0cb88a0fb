"""What more than one tab is made of."""
