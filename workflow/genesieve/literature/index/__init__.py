"""A study of papers without labels: which papers and sentences mention each variant."""
