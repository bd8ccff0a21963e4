"""The list of commands, and Run Tasks."""
