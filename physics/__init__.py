"""Bodies that move by their own weight: the two-legged walker."""
