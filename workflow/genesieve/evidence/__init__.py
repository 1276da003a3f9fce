"""One table of genes across analyses, made from their result tables alone."""
