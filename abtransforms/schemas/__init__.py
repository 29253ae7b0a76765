"""The shape of every frame that passes between steps, and of every table that is published."""
