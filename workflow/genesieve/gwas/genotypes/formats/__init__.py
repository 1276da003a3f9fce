"""Genotype file formats, one module each."""
