"""Tests of one SNP at a time."""
