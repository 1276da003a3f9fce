"""Find the genes and mutations that matter from four kinds of evidence."""
