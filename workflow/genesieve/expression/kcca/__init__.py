"""Kernel CCA and its influence function."""
