"""A climber that MuJoCo simulates, and that holds on by contact alone."""
