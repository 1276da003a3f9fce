"""Pointwise mutual information of variants and terms."""
