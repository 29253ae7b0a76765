"""A run, step by step. The CLI, the Python API and the Dagster assets all go through `pipeline.stages`."""
