"""Statistics: arrays in, arrays out. Nothing is imported here, so that reading a config stays quick."""
