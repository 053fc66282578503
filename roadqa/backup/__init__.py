"""Backing up, restoring, checking, upgrading and moving a whole installation."""
