"""What updates by itself while the animator works."""
