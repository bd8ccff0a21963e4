"""Which limb goes where, and in what posture."""
