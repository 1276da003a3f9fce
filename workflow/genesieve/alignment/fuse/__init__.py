"""FUSE: tri-factorise the hits, then match."""
