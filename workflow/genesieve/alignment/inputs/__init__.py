"""Read networks, sequence hits, annotations and groups as users have them."""
