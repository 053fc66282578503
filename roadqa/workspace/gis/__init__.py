"""A project as layers for a GIS: OGC API Features, and views in PostGIS."""
