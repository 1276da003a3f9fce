"""Iterative hard thresholding."""
