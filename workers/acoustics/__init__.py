"""Tyre noise: its levels along a drive, where the surface changes, and what it is."""
