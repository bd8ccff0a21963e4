"""From one direction to a herd's: a place, a lane and a manner for each animal."""
