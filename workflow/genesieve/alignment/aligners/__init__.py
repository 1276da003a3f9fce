"""The aligners that need only hits and networks."""
