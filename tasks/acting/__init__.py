"""What a body does on top of its gait: sitting, bending, reaching and looking."""
