"""From a score to bones: the trunk, the legs, and all that hangs from them."""
