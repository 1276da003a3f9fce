"""Linear models of every gene: limma and its variants, and the adjusted test."""
