"""From a planned move to joint torques."""
