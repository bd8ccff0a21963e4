"""Perform: steps from a touch screen, two keys or a recording."""
