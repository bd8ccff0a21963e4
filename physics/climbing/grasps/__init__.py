"""How a hand takes a hold: learning it, and remembering it."""
