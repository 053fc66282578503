"""Importing paving records and plans from files and pasted rows."""
