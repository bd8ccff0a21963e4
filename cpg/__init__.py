"""Coupled oscillators and the gaits that they time."""
