"""Progress against the plan: the figures, the pages and the API."""
