"""Training the segmenters and the grade tree on a laboratory's own labels."""
