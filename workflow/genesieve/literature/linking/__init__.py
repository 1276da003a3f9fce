"""Give each mention of a variant its gene."""
