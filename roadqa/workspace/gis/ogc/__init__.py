"""OGC API Features, parts 1 and 2, with one landing page for each project."""
