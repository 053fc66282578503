"""Read-only views in the schema `gis`, over RoadQA's tables and the geometry in `gis_store`.

Lines along a lane, stations, verdicts and as-built layers are worked out in Python. A job keeps
them in the store, for the projects that a login can see. The store can always be drawn again.
"""
