"""What a study does beside aligning: check its files, sum it up and describe it."""
