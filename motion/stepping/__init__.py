"""From a plan to a score: the oscillators run, and the footsteps are laid."""
