"""What all analyses know about genes: their names, their positions and sets of them."""
