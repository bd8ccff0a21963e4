"""From the text of a script to commands."""
