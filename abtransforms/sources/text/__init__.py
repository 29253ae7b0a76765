"""CSV and JSON files, parsed once and strictly into Parquet copies."""
