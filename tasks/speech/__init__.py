"""From text to phonemes to the shapes of the mouth."""
