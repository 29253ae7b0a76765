"""Reading exposures and events from wherever they live."""
