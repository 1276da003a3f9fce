"""Figures of expression studies, drawn from their saved tables."""
