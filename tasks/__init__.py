"""From commands to a performance: the language, the planner, routes, reaching and speech."""
