"""Splines on plain arrays."""
