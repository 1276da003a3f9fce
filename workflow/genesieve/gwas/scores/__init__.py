"""Saved models, and their predictions in other cohorts."""
