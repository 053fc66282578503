"""Archiving a finished project, and deleting one that was made by mistake."""
