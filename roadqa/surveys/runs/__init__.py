"""Robot surveys, from the dropped log to the extents that a surveyor confirms."""
