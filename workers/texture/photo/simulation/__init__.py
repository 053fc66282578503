"""Simulated asphalt and photos of it, for the starter model, the samples and tests."""
