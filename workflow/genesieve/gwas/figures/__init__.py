"""Figures of a GWAS study, drawn from its saved tables."""
