"""Judge an alignment, and transfer annotations along it."""
