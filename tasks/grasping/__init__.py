"""Where hands take hold of a thing, and how far each finger closes."""
