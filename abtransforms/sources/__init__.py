"""Reading exposures and events from wherever they live.

`embedded` opens a `feed` for each source, over `files` or `tables`. Either finds its `columns`, and `shape`
turns them into the roles, with the SQL of `casts` and `stamps`.
"""
