"""The one reader of interaction networks."""
