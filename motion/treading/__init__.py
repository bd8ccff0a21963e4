"""A biped's score from steps whose times are given, where the oscillators would choose them."""
