"""From commands to a score: the steps that each implies, and their places and times."""
