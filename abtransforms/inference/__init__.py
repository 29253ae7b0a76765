"""From totals to posteriors: frames in, frames out."""
