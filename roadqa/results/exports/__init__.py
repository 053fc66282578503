"""Measurements as files, a slab at a time. docs/exports.md lists the columns."""
