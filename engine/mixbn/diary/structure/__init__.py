"""Finding which columns of a table are the keys, the items and the covariates."""
