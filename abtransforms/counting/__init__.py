"""Runs the SQL that turns raw rows into daily changes, and redoes only what changed rows can touch."""
