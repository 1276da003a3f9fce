"""The genotype matrix, and the files that it is read from."""
