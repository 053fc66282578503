"""The list of projects that signing in leads to."""
