"""The performance as a whole: its course, the ground under it, its gaits and its tempo."""
