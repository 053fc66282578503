"""The arithmetic of accepting a lot."""
