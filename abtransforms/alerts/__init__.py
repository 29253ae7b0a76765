"""Which alerts are due, what they say, and how they reach people."""
