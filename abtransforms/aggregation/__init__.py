"""From the SQL's daily changes to cumulative totals per variant. Frames in, frames out."""
