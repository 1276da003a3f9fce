"""Judge an alignment."""
