"""Skeletons, rig maps, clips and the built-in characters."""
