"""What lies on a road, how much of it there is, and how that stands against the plan."""
