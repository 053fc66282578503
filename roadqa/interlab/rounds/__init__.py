"""Proficiency rounds. No value leaves its laboratory until the round closes."""
