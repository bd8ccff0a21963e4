"""The climber's joints, masses and shapes, sized from a rig."""
