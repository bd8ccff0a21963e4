"""Two fingers on glass: their recording, what it says of a gait, and the page that takes it."""
