"""Read papers as publishers and PubMed give them."""
