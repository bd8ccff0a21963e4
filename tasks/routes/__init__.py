"""Where to stand, and how to get there without touching anything."""
