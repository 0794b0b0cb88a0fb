"""The temporal, contemporaneous and between-person networks of a result."""
