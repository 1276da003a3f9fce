"""Read, check and normalise a matrix and its sample sheet."""
