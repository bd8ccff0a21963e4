"""Shot files: read one, build its scene, and render its frames."""
