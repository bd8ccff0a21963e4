"""Footfall: procedural quadruped and biped animation for Blender."""
