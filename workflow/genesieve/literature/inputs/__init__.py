"""Read variants and their papers."""
