"""Lots: cutting them, judging them, and deciding on them."""
