"""Generalised linear models: families, links and small dense fits."""
