"""Find the genes and mutations that matter from four kinds of evidence."""

__version__ = "0.2.0"
