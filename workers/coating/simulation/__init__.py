"""Rendered trays whose stones and films are known."""
