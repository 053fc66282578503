"""Submissions and methods over the API."""
