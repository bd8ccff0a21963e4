"""From a route to footsteps to a whole moving body, and the check of the result."""
