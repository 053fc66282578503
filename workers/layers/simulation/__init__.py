"""A two-axle robot on a road profile, with the truth known."""
