"""The API for layers, paving records, plans and progress."""
